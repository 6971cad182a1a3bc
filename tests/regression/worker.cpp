// Whatever happens to the compiler's process, the host gets an error code and carries on. Only the
// children of this program call OpenCL, so each starts afresh.
#include "support/api.h"
#include "support/workers.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

namespace lanewise::test {
namespace {

namespace fs = std::filesystem;

class Worker : public testing::Test {
protected:
  ~Worker() override {
    EXPECT_TRUE(eventually([&] { return installation.runningWorkers().empty(); }));
  }

  /// Needs the worker each time.
  void expectBuildWorks() {
    const int value = getpid() % 1000 * 100 + ++builds;
    EXPECT_EQ(resultOf(build(sourceGiving(std::to_string(value)))), value);
  }

  pid_t theWorker() const {
    EXPECT_TRUE(eventually([&] { return installation.runningWorkers().size() == 1; }));
    return installation.runningWorkers().at(0);
  }

  static std::string failure(const std::string& source = "") {
    return failureLog(programFromSource(source));
  }

  /// Expands for ever, in little memory.
  static std::string endlessSource() {
    std::string source = "#define M0\n";
    for (int level = 1; level <= 60; ++level)
      source += replaced(replaced("#define MA MB MB\n", "A", std::to_string(level)), "B",
                         std::to_string(level - 1));
    return source + "M60";
  }

  static bool isInState(pid_t process, char state) {
    const std::string status = contentsOf("/proc/" + std::to_string(process) + "/stat");
    return status.find(std::string(") ") + state) != std::string::npos;
  }

  /// Returns once the worker, which must be there already, is well into a job.
  static void awaitBusy(pid_t worker) {
    int streak = 0;
    EXPECT_TRUE(eventually([&] {
      streak = isInState(worker, 'R') ? streak + 1 : 0;
      return streak > 200;
    }));
  }

  PrivateInstallation installation;
  int builds = 0;
};

TEST_F(Worker, ThatIsMissingIsNamed) {
  inChild([&] {
    fs::remove(installation.worker());
    EXPECT_CONTAINS(failure(), "can't start the compiler " + installation.worker().string() +
                                   ": No such file");
    installation.restoreWorker();
    expectBuildWorks();
  });
}

TEST_F(Worker, ThatTalksNonsenseIsAnError) {
  inChild([&] {
    installation.replaceWorker("echo 'libLLVM.so: not found' >&2; exit 127");
    EXPECT_CONTAINS(failure(), "the compiler stopped: libLLVM.so: not found");
    installation.replaceWorker("echo 'this is no reply' >&0; cat >/dev/null");
    EXPECT_CONTAINS(failure(), "the compiler");
    installation.replaceWorker(R"(printf '\1\0\0\0\0\0\0\0x' >&0; cat >/dev/null)");
    EXPECT_CONTAINS(failure(), "reply is damaged");
    installation.restoreWorker();
    expectBuildWorks();
  });
}

TEST_F(Worker, ThatCannotAnswerTheProbeLeavesBfloat16Out) {
  inChild([&] {
    auto isListed = [] {
      return std::ranges::count(
          queryArray<const char*>(clGetDeviceInfo, device(), CL_DEVICE_SPIRV_EXTENSIONS_KHR),
          std::string_view("SPV_KHR_bfloat16"));
    };
    installation.replaceWorker("exit 1");
    EXPECT_FALSE(isListed());
    installation.restoreWorker();
    EXPECT_TRUE(isListed());
  });
}

TEST_F(Worker, ThatCrashesOrIsKilledInAJobIsReported) {
  inChild([&] {
    for (const auto& [signal, cause] :
         {std::pair{SIGSEGV, "crashed with SIGSEGV"}, {SIGKILL, "was killed"}}) {
      expectBuildWorks();
      const std::jthread killer([worker = theWorker(), signal] {
        awaitBusy(worker);
        kill(worker, signal);
      });
      EXPECT_CONTAINS(failure(endlessSource()), cause);
    }
    expectBuildWorks();
  });
}

TEST_F(Worker, ThatIsKilledWhileIdleIsReplaced) {
  inChild([&] {
    const Program program = build(sourceGiving("5"));
    kill(theWorker(), SIGKILL);
    EXPECT_TRUE(eventually([&] { return installation.runningWorkers().empty(); }));
    EXPECT_EQ(resultOf(program), 5);
  });
}

TEST_F(Worker, ThatDiesWithARequestUnreadIsReplaced) {
  inChild([&] {
    expectBuildWorks();
    const pid_t worker = theWorker();
    kill(worker, SIGSTOP);
    EXPECT_TRUE(eventually([&] { return isInState(worker, 'T'); }));
    const std::jthread killer([worker] {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      kill(worker, SIGKILL);
    });
    expectBuildWorks();
  });
}

TEST_F(Worker, ThatHangsIsStopped) {
  inChild([&] {
    setenv("LANEWISE_COMPILER_SECONDS", "1", 1);
    EXPECT_CONTAINS(failure(endlessSource()),
                    "more than 1 s and was stopped; LANEWISE_COMPILER_SECONDS");
    EXPECT_TRUE(eventually([&] { return installation.runningWorkers().empty(); }));
  });
}

TEST_F(Worker, SurvivesHugeAndDeepSource) {
  inChild([&] {
    setenv("LANEWISE_COMPILER_MB", "100", 1);
    EXPECT_CONTAINS(failure("constant int vast[] = {[100000000] = 1};"),
                    "out of memory; LANEWISE_COMPILER_MB");
    EXPECT_CONTAINS(failure(sourceGiving(std::string(100000, '(') + "1")),
                    "nesting level exceeded");
    EXPECT_CONTAINS(failure(sourceGiving(std::string(1000000, '~') + "1")), "nests too deeply");
    expectBuildWorks();
  });
}

TEST_F(Worker, LostBeforeTheFirstLaunchFailsThatLaunch) {
  inChild([&] {
    ListeningContext listener;
    const Queue commands = newQueue(0, listener.get());
    const Kernel kernel = newKernel("kernel void k() {}", listener.get());
    check(clUnloadPlatformCompiler(platform()));
    fs::remove(installation.worker());
    EXPECT_CL(launch(commands.get(), kernel, 1), CL_OUT_OF_RESOURCES);
    EXPECT_CONTAINS(listener.heard(), "can't compile kernel 'k': can't start the compiler");
    installation.restoreWorker();
    EXPECT_CL(launch(commands.get(), kernel, 1), CL_SUCCESS);
    check(clFinish(commands.get()));
  });
}

TEST_F(Worker, RefusesACpuThatIsUnknownOrCannotRunHere) {
  for (const char* cpu : {"pentium9", __builtin_cpu_supports("xop") ? "skylake-avx512" : "bdver2"})
    inChild([&] {
      setenv("LANEWISE_CPU", cpu, 1);
      EXPECT_CONTAINS(failure(), std::string("bad LANEWISE_CPU: '") + cpu);
    });
}

TEST_F(Worker, SharesNoDescriptorWithTheHost) {
  inChild([&] {
    const int inheritable = open("/dev/null", O_RDONLY);
    expectBuildWorks();
    const fs::directory_iterator theirs("/proc/" + std::to_string(theWorker()) + "/fd");
    EXPECT_EQ(std::distance(begin(theirs), end(theirs)), 3);
    close(inheritable);
    const std::string inherited = runCommand({"ls", "-l", "/proc/self/fd/"}).output;
    check(clUnloadPlatformCompiler(platform()));
    EXPECT_EQ(std::ranges::count(inherited, '\n'),
              std::ranges::count(runCommand({"ls", "-l", "/proc/self/fd/"}).output, '\n'));
  });
}

TEST_F(Worker, IsNoChildOfTheHost) {
  inChild([&] {
    std::signal(SIGCHLD, [](int) { _exit(2); });
    expectBuildWorks();
    EXPECT_EQ(waitpid(-1, nullptr, __WALL), -1);
    EXPECT_EQ(errno, ECHILD);
  });
}

TEST_F(Worker, IsNoChildOfAHostThatAdoptsOrphans) {
  inChild([&] {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    std::signal(SIGCHLD, [](int) { _exit(2); });
    for (int round = 0; round < 2; ++round) {
      expectBuildWorks();
      EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
      check(clUnloadPlatformCompiler(platform()));
      siginfo_t child{};
      EXPECT_TRUE(eventually(
          [&] { return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0; }));
    }
    expectBuildWorks();
  });
}

TEST_F(Worker, LeavesAloneTheFilesOfAHostThatClosedItsDescriptors) {
  inChild([&] {
    const std::string trace = installation.folder().path() / "trace.json";
    setenv("LANEWISE_TRACE", trace.c_str(), 1);
    expectBuildWorks();
    closefrom(STDERR_FILENO + 1);
    std::array<int, 8> ends{};
    for (size_t first = 0; first < ends.size(); first += 2)
      ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, &ends[first]), 0);
    expectBuildWorks();
    check(clUnloadPlatformCompiler(platform()));
    for (const int end : ends) {
      char byte = 0;
      EXPECT_EQ(recv(end, &byte, 1, MSG_DONTWAIT), -1);
      EXPECT_EQ(errno, EAGAIN);
    }
    EXPECT_EQ(traced(trace, "variant").size(), 2U);
  });
}

TEST_F(Worker, CodeRunsInAHostThatMayNotMakeMemoryExecutable) {
  inChild([&] {
    // As systemd's MemoryDenyWriteExecute does on any kernel.
    std::array<sock_filter, 6> steps{
        {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 3),
         BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
         BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1),
         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
    const sock_fprog filter{steps.size(), steps.data()};
    ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
    expectBuildWorks();
  });
}

TEST_F(Worker, ThatFailsToVectoriseLeavesWidthOneUnlessTheCompilerIsChecked) {
  const std::string source = "kernel void k(global int* p) { p[get_global_id(0)] += 7; }";
  std::vector<int> values(1 << 16);
  inChild([&] {
    setenv("LANEWISE_FORM", "width=3", 1);
    setenv("LANEWISE_CHECK", "compiler", 1);
    EXPECT_THROW(run(build(source), "k", {{values.size()}}, values), std::runtime_error);
  });
  inChild([&] {
    setenv("LANEWISE_FORM", "width=3", 1);
    unsetenv("LANEWISE_CHECK");
    run(build(source), "k", {{values.size()}}, values);
    EXPECT_EQ(values, std::vector<int>(values.size(), 7));
    EXPECT_CONTAINS(
        runCommand({lanewiseCommand, "explain", installation.folder().write("k.cl", source)})
            .output,
        "width 1: vectorising failed: a vector can't have 3 lanes");
  });
}

TEST_F(Worker, ServesAHostThatIgnoresSigchldAndHasNoStandardInput) {
  inChild([&] {
    std::signal(SIGCHLD, SIG_IGN);
    close(STDIN_FILENO);
    expectBuildWorks();
    EXPECT_EQ(open("/dev/null", O_RDONLY), STDIN_FILENO);
    expectBuildWorks();
  });
}

TEST_F(Worker, EndsWithAHostThatDiesInAJobThoughItsChildLivesOn) {
  int lifeline[2];
  ASSERT_EQ(pipe(lifeline), 0);
  inChild([&] {
    expectBuildWorks();
    startChild([&] {
      close(lifeline[1]);
      char byte = 0;
      EXPECT_EQ(read(lifeline[0], &byte, 1), 0);
    });
    std::thread([] { failure(endlessSource()); }).detach();
    awaitBusy(theWorker());
  });
  EXPECT_TRUE(eventually([&] { return installation.runningWorkers().empty(); }));
  close(lifeline[0]);
  close(lifeline[1]);
}

TEST_F(Worker, IsNotSharedWithAForkMadeInAJob) {
  inChild([&] {
    expectBuildWorks();
    std::thread([] { failure(endlessSource()); }).detach();
    awaitBusy(theWorker());
    inChild([&] {
      const Context own = newContext();
      const Queue commands = newQueue(0, own.get());
      check(launch(commands.get(), newKernel("kernel void k() {}", own.get()), 1));
      check(clFinish(commands.get()));
    });
  });
}

} // namespace
} // namespace lanewise::test
