// Version 1 of the format. Numbers are little-endian, and a string is a u64 size and its bytes.
//
//   binary:   "LANEWISE", u32 version, u8 BinaryType, u64 count, that many units, u64 checksum
//   unit:     u8 Language, string text, u64 count, that many constants, string options
//   constant: u32 id, u64 value
//
// The checksum is the 64-bit FNV-1a of all that comes before it.
#include "abi/program_binary.h"

namespace lanewise::abi {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view version1 = "LANEWISE\1\0\0\0"sv;

static_assert(int(BinaryType::Object) == 0 && int(BinaryType::Library) == 1 &&
                  int(BinaryType::Executable) == 2 && int(Language::OpenClC) == 0 &&
                  int(Language::Spirv) == 1,
              "stored binaries hold these numbers");

uint64_t checksum(std::string_view bytes) {
  uint64_t sum = 0xcbf29ce484222325;
  for (const unsigned char byte : bytes)
    sum = (sum ^ byte) * 0x100000001b3;
  return sum;
}

template <typename Number>
void put(std::string& bytes, std::type_identity_t<Number> value) {
  for (size_t index = 0; index < sizeof value; ++index)
    bytes += char(value >> 8 * index);
}

void putString(std::string& bytes, std::string_view text) {
  put<uint64_t>(bytes, text.size());
  bytes += text;
}

/// Once it has failed, it gives only zeros and empty strings.
class Reader {
public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  bool failed() const { return failed_; }
  bool isComplete() const { return !failed_ && rest_.empty(); }

  template <typename Number>
  Number number() {
    Number value = 0;
    const std::string_view bytes = take(sizeof value);
    for (size_t index = 0; index < bytes.size(); ++index)
      value |= Number{uint8_t(bytes[index])} << 8 * index;
    return value;
  }

  template <typename Enumeration>
  Enumeration upTo(Enumeration last) {
    const auto value = Enumeration(number<uint8_t>());
    failed_ |= value > last;
    return value;
  }

  std::string_view string() { return take(number<uint64_t>()); }

private:
  std::string_view take(uint64_t size) {
    failed_ |= size > rest_.size();
    const std::string_view bytes = rest_.substr(0, failed_ ? 0 : size);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }

  std::string_view rest_;
  bool failed_ = false;
};

void putUnit(std::string& bytes, const Unit& unit) {
  put<uint8_t>(bytes, uint8_t(unit.code.language));
  putString(bytes, unit.code.text);
  put<uint64_t>(bytes, unit.code.specConstants.size());
  for (const SpecConstant& constant : unit.code.specConstants) {
    put<uint32_t>(bytes, constant.id);
    put<uint64_t>(bytes, constant.value);
  }
  putString(bytes, unit.options);
}

Unit readUnit(Reader& reader) {
  Unit unit;
  unit.code.language = reader.upTo(Language::Spirv);
  unit.code.text = reader.string();
  for (auto count = reader.number<uint64_t>(); count > 0 && !reader.failed(); --count) {
    SpecConstant& constant = unit.code.specConstants.emplace_back();
    constant.id = reader.number<uint32_t>();
    constant.value = reader.number<uint64_t>();
  }
  unit.options = reader.string();
  return unit;
}

} // namespace

std::string sealProgramBinary(std::string_view payload) {
  std::string bytes = std::string(version1).append(payload);
  put<uint64_t>(bytes, checksum(bytes));
  return bytes;
}

std::string writeProgramBinary(const ProgramBinary& binary) {
  std::string payload;
  put<uint8_t>(payload, uint8_t(binary.type));
  put<uint64_t>(payload, binary.units.size());
  for (const Unit& unit : binary.units)
    putUnit(payload, unit);
  return sealProgramBinary(payload);
}

std::optional<ProgramBinary> readProgramBinary(std::string_view bytes) {
  if (bytes.size() < version1.size() + sizeof(uint64_t) || !bytes.starts_with(version1))
    return std::nullopt;
  const std::string_view sealed = bytes.substr(0, bytes.size() - sizeof(uint64_t));
  if (Reader(bytes.substr(sealed.size())).number<uint64_t>() != checksum(sealed))
    return std::nullopt;

  Reader reader(sealed.substr(version1.size()));
  ProgramBinary binary{.type = reader.upTo(BinaryType::Executable)};
  for (auto count = reader.number<uint64_t>(); count > 0 && !reader.failed(); --count)
    binary.units.push_back(readUnit(reader));
  if (!reader.isComplete() || binary.units.empty())
    return std::nullopt;
  return binary;
}

} // namespace lanewise::abi
