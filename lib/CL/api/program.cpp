// Making, building and describing programs.
#include "CL/core/program.h"
#include "CL/api/boundary.h"
#include "CL/api/info.h"

using namespace lanewise;
using namespace lanewise::api;
using core::Context;
using core::Program;

namespace {

using Notify = void(CL_CALLBACK*)(cl_program, void*);

Program::Devices devicesOf(const Context& context, std::span<const cl_device_id> handles) {
  Program::Devices devices;
  for (cl_device_id handle : handles)
    devices.emplace_back(context.device(handle));
  return devices;
}

/// What the three ways of building have in common.
struct BuildRequest {
  BuildRequest(const Context& context, const Program::Devices& all, cl_uint deviceCount,
               const cl_device_id* handles, const char* optionText, Notify notify, void* notifyData)
      : devices(handles || deviceCount != 0
                    ? devicesOf(context, arrayOf(deviceCount, handles, "device list"))
                    : all),
        options(optionText ? optionText : ""), notify(notify), notifyData(notifyData) {
    require(notify || !notifyData, CL_INVALID_VALUE, "there is user data, but no callback");
  }

  /// Calls the callback, then fails with one of the codes unless the build succeeded.
  void conclude(Program& program, abi::BuildStatus status, cl_int badOptions,
                cl_int failure) const {
    std::string log;
    for (const Ref<core::Device>& device : devices)
      if (status != abi::BuildStatus::Success && log.empty())
        log = program.buildFor(*device).log;
    if (notify)
      notify(&program, notifyData);
    require(status == abi::BuildStatus::Success,
            status == abi::BuildStatus::InvalidOptions ? badOptions : failure, log);
  }

  Program::Devices devices;
  std::string options;
  Notify notify;
  void* notifyData;
};

cl_program_binary_type binaryTypeOf(const Program::Build& build) {
  if (!build.code)
    return CL_PROGRAM_BINARY_TYPE_NONE;
  if (build.code->type() == abi::BinaryType::Object)
    return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
  return build.code->type() == abi::BinaryType::Library ? CL_PROGRAM_BINARY_TYPE_LIBRARY
                                                        : CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

void putBinarySizes(const Program& program, const Info& info) {
  std::vector<size_t> sizes;
  for (const Ref<core::Device>& device : program.devices()) {
    const auto code = program.buildFor(*device).code;
    sizes.push_back(code ? code->binary().size() : 0);
  }
  info.putArray<size_t>(sizes);
}

/// The answer is an array of the application's pointers, which say where the binaries go.
void putBinaries(const Program& program, const Info& info) {
  const size_t count = program.devices().size();
  char* const* const targets = static_cast<char**>(info.reserve(count * sizeof(char*)));
  for (size_t i = 0; targets && i < count; ++i)
    if (const auto code = program.buildFor(*program.devices()[i]).code; code && targets[i]) {
      std::ranges::copy(code->binary(), targets[i]);
      code->expectReload();
    }
}

} // namespace

cl_program clCreateProgramWithSource(cl_context handle, cl_uint count, const char** strings,
                                     const size_t* lengths, cl_int* status) {
  return guard(handle, status, [&] {
    Context& context = Context::from(handle);
    require(strings && count != 0, CL_INVALID_VALUE, "there is no source");
    abi::Source source;
    for (cl_uint i = 0; i < count; ++i) {
      require(strings[i], CL_INVALID_VALUE, "string ", i, " is null");
      std::string_view text = lengths && lengths[i] != 0 ? std::string_view(strings[i], lengths[i])
                                                         : std::string_view(strings[i]);
      // Many applications count the final zero byte in the length.
      source.text += text.substr(0, text.find_last_not_of('\0') + 1);
    }
    return core::make<Program>(context, std::move(source));
  });
}

cl_program clCreateProgramWithIL(cl_context handle, const void* module, size_t size,
                                 cl_int* status) {
  return guard(handle, status, [&] {
    Context& context = Context::from(handle);
    require(module && size != 0, CL_INVALID_VALUE, "there is no module");
    abi::Source source{abi::Language::Spirv, {static_cast<const char*>(module), size}};
    require(jit::isSpirv(source.text), CL_INVALID_VALUE, "the module has no SPIR-V header");
    return core::make<Program>(context, std::move(source));
  });
}

cl_program clCreateProgramWithBinary(cl_context handle, cl_uint count, const cl_device_id* handles,
                                     const size_t* sizes, const unsigned char** binaries,
                                     cl_int* binaryStatus, cl_int* status) {
  return guard(handle, status, [&] {
    Context& context = Context::from(handle);
    require(handles && count != 0, CL_INVALID_VALUE, "there is no device");
    Program::Devices devices = devicesOf(context, {handles, count});
    require(sizes && binaries, CL_INVALID_VALUE, "the binaries or their sizes are null");
    std::vector<std::shared_ptr<jit::Program>> opened(count);
    bool missing = false;
    for (cl_uint i = 0; i < count; ++i) {
      const bool given = binaries[i] && sizes[i] != 0;
      missing |= !given;
      if (given)
        opened[i] = jit::openBinary({reinterpret_cast<const char*>(binaries[i]), sizes[i]});
      if (binaryStatus)
        binaryStatus[i] = opened[i] ? CL_SUCCESS : given ? CL_INVALID_BINARY : CL_INVALID_VALUE;
    }
    require(!missing, CL_INVALID_VALUE, "a binary is null or empty");
    require(std::ranges::count(opened, nullptr) == 0, CL_INVALID_BINARY,
            "a binary is damaged, or is not from Lanewise");
    return core::make<Program>(context, std::move(devices), std::move(opened));
  });
}

cl_program clCreateProgramWithBuiltInKernels(cl_context handle, cl_uint count,
                                             const cl_device_id* devices, const char*,
                                             cl_int* status) {
  return guard(handle, status, [&]() -> Ref<Program> {
    const Context& context = Context::from(handle);
    devicesOf(context, arrayOf(count, devices, "device list"));
    fail(CL_INVALID_VALUE, "the device has no built-in kernels");
  });
}

cl_int clRetainProgram(cl_program program) {
  return guard(program, [&] { Program::from(program).retain(); });
}

cl_int clReleaseProgram(cl_program program) {
  return guard(program, [&] { Program::from(program).release(); });
}

cl_int clSetProgramSpecializationConstant(cl_program program, cl_uint id, size_t size,
                                          const void* value) {
  return guard(program, [&] { Program::from(program).setSpecConstant(id, size, value); });
}

cl_int clBuildProgram(cl_program handle, cl_uint deviceCount, const cl_device_id* devices,
                      const char* options, Notify notify, void* notifyData) {
  return guard(handle, [&] {
    Program& program = Program::from(handle);
    const BuildRequest request(program.context(), program.devices(), deviceCount, devices, options,
                               notify, notifyData);
    request.conclude(program, program.build(request.devices, request.options),
                     CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE);
  });
}

cl_int clCompileProgram(cl_program handle, cl_uint deviceCount, const cl_device_id* devices,
                        const char* options, cl_uint headerCount, const cl_program* headerPrograms,
                        const char** headerNames, Notify notify, void* notifyData) {
  return guard(handle, [&] {
    Program& program = Program::from(handle);
    const BuildRequest request(program.context(), program.devices(), deviceCount, devices, options,
                               notify, notifyData);
    arrayOf(headerCount, headerPrograms, "list of headers");
    arrayOf(headerCount, headerNames, "list of header names");
    std::vector<abi::Header> headers;
    for (cl_uint i = 0; i < headerCount && program.text(abi::Language::OpenClC); ++i) {
      const std::string* text = Program::from(headerPrograms[i]).text(abi::Language::OpenClC);
      require(text, CL_INVALID_OPERATION, "header ", i, " was not made from source");
      require(headerNames[i], CL_INVALID_VALUE, "the name of header ", i, " is null");
      headers.push_back({headerNames[i], *text});
    }
    request.conclude(program, program.compile(request.devices, request.options, headers),
                     CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE);
  });
}

cl_program clLinkProgram(cl_context handle, cl_uint deviceCount, const cl_device_id* devices,
                         const char* options, cl_uint inputCount, const cl_program* inputHandles,
                         Notify notify, void* notifyData, cl_int* status) {
  // A link that fails still gives its program, which has the log.
  cl_program result = nullptr;
  const cl_int code = guard(handle, [&] {
    Context& context = Context::from(handle);
    const BuildRequest request(context, context.devices, deviceCount, devices, options, notify,
                               notifyData);
    require(inputHandles && inputCount != 0, CL_INVALID_VALUE, "there is nothing to link");
    std::vector<Ref<Program>> inputs;
    for (cl_program input : std::span(inputHandles, inputCount))
      inputs.emplace_back(Program::from(input));
    const Ref<Program> program = core::make<Program>(context, request.devices);
    const abi::BuildStatus outcome = program->link(inputs, request.options);
    if (outcome == abi::BuildStatus::InvalidOptions)
      fail(CL_INVALID_LINKER_OPTIONS, program->buildFor(*request.devices[0]).log);
    result = program->retain();
    request.conclude(*program, outcome, CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE);
  });
  if (status)
    *status = code;
  return result;
}

cl_int clGetProgramInfo(cl_program handle, cl_program_info query, size_t size, void* value,
                        size_t* sizeOut) {
  return guard(handle, [&] {
    const Program& program = Program::from(handle);
    const Info info(size, value, sizeOut);
    switch (query) {
    case CL_PROGRAM_REFERENCE_COUNT:
      return info.put<cl_uint>(program.referenceCount());
    case CL_PROGRAM_CONTEXT:
      return info.put<cl_context>(&program.context());
    case CL_PROGRAM_NUM_DEVICES:
      return info.put<cl_uint>(program.devices().size());
    case CL_PROGRAM_DEVICES:
      return info.putArray<cl_device_id>(handlesOf(program.devices()));
    case CL_PROGRAM_SOURCE: {
      const std::string* source = program.text(abi::Language::OpenClC);
      return source ? info.putText(*source) : info.putText("");
    }
    case CL_PROGRAM_IL: {
      const std::string* module = program.text(abi::Language::Spirv);
      return module ? info.putArray<char>(*module) : info.putArray<char>({});
    }
    case CL_PROGRAM_BINARY_SIZES:
      return putBinarySizes(program, info);
    case CL_PROGRAM_BINARIES:
      return putBinaries(program, info);
    case CL_PROGRAM_NUM_KERNELS:
      return info.put<size_t>(program.kernelNames().size());
    case CL_PROGRAM_KERNEL_NAMES:
      return info.putText(joined(program.kernelNames(), ';', std::identity()));
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
      return info.put<cl_bool>(CL_FALSE);
    default:
      Info::unknown(query);
    }
  });
}

cl_int clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info query,
                             size_t size, void* value, size_t* sizeOut) {
  return guard(handle, [&] {
    const Program& program = Program::from(handle);
    const Program::Build build = program.buildFor(core::Device::from(device));
    const Info info(size, value, sizeOut);
    switch (query) {
    case CL_PROGRAM_BUILD_STATUS:
      return info.put<cl_build_status>(build.status);
    case CL_PROGRAM_BUILD_OPTIONS:
      return info.putText(build.options);
    case CL_PROGRAM_BUILD_LOG:
      return info.putText(build.log);
    case CL_PROGRAM_BINARY_TYPE:
      return info.put<cl_program_binary_type>(binaryTypeOf(build));
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
      return info.put<size_t>(build.code ? build.code->globalVariableBytes() : 0);
    default:
      Info::unknown(query);
    }
  });
}
