#include "child_process.h"

#include "commands.h"
#include "support/files.h"

#include <llvm/Support/raw_ostream.h>

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

using namespace llvm;

namespace lanewise::tools {

Expected<std::string> runInChild(unsigned seconds, function_ref<Expected<std::string>()> work) {
  const support::Descriptor result =
      support::Descriptor(memfd_create("result", MFD_CLOEXEC)).kept();
  const support::Descriptor errors =
      support::Descriptor(memfd_create("errors", MFD_CLOEXEC)).kept();
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = result && errors ? fork() : -1;
  if (child < 0)
    return errorCodeToError(errnoAsErrorCode());
  if (child == 0) {
    dup2(errors.get(), STDERR_FILENO);
    alarm(seconds);
    Expected<std::string> text = work();
    const bool succeeded = bool(text);
    raw_fd_ostream(succeeded ? result.get() : STDERR_FILENO, /*shouldClose=*/false)
        << (succeeded ? *text : toString(text.takeError()));
    _exit(succeeded ? exitSuccess : exitFailure);
  }
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  if (status == 0)
    return support::readFile(result).value_or("");
  if (!WIFSIGNALED(status))
    return createStringError(StringRef(support::readFile(errors).value_or("")).rtrim());
  if (WTERMSIG(status) == SIGALRM)
    return createStringError("it took more than " + Twine(seconds) + " s");
  return createStringError(Twine("it was ended by SIG") + sigabbrev_np(WTERMSIG(status)));
}

} // namespace lanewise::tools
