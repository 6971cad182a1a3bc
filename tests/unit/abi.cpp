// The settings table, the feature table, the program binary and the cache's eviction.
#include "abi/features.h"
#include "abi/program_binary.h"
#include "support/disk_cache.h"
#include "support/programs.h"
#include "support/settings.h"

#include <map>

namespace lanewise::test {
namespace {

support::Settings settingsWith(const std::map<std::string, const char*>& values) {
  return support::parseSettings(
      [&](const char* name) { return values.contains(name) ? values.at(name) : nullptr; });
}

TEST(Settings, AreReadFromTheirVariables) {
  const support::Settings settings =
      settingsWith({{"LANEWISE_THREADS", "3"},
                    {"LANEWISE_LOG", ""},
                    {"LANEWISE_CACHE_MB", "5"},
                    {"LANEWISE_DISABLE", "cl_khr_fp16, cl_khr_fp64"}});
  EXPECT_EQ(settings.threads, 3U);
  EXPECT_EQ(settings.cacheBytes, 5U << 20);
  EXPECT_EQ(settings.disabled, (std::vector<std::string>{"cl_khr_fp16", "cl_khr_fp64"}));
  EXPECT_TRUE(settings.complaints.empty());
}

TEST(Settings, WithABadValueAreNamedAndKeepTheirDefault) {
  for (const auto& [name, value] : {std::pair{"LANEWISE_THREADS", "-1"},
                                    {"LANEWISE_THREADS", "2x"},
                                    {"LANEWISE_LOG", "yes"},
                                    {"LANEWISE_COMPILER_SECONDS", "0"},
                                    {"LANEWISE_CACHE_MB", "99999999999999999999"}}) {
    const support::Settings settings = settingsWith({{name, value}});
    ASSERT_EQ(settings.complaints.size(), 1U) << name;
    EXPECT_CONTAINS(settings.complaints[0], name);
    EXPECT_EQ(settings.compilerSeconds, 600U);
    EXPECT_EQ(settings.threads, 0U);
  }
}

TEST(Settings, AreAllDocumentedWithTheirDefaults) {
  const std::string page = contentsOf(LANEWISE_TEST_SOURCE_DIR "/../docs/settings.md");
  for (const support::SettingDescription& setting : support::settingsTable())
    EXPECT_CONTAINS(page, std::string("| `") + setting.name + "` | " +
                              (*setting.defaultValue ? setting.defaultValue : "none") + " |");
}

TEST(Features, ReferOnlyToEachOther) {
  const abi::FeatureSet all;
  using enum abi::FeatureKind;
  for (const auto kind : {Extension, ApiExtension, LanguageFeature, SpirvExtension})
    for (const abi::Feature& feature : all.ofKind(kind))
      for (const std::string_view other : {feature.twin, feature.needs[0], feature.needs[1]})
        EXPECT_TRUE(other.empty() || all.has(other)) << feature.name;
  EXPECT_EQ(all.spirvCapabilities().size(), abi::allSpirvCapabilities().size());
}

TEST(Features, GoWithTheirTwinsAndTakeTheirDependentsAlong) {
  const abi::FeatureSet features(std::vector<std::string>{"__opencl_c_fp64"});
  EXPECT_FALSE(features.has("cl_khr_fp64"));
  EXPECT_FALSE(features.has("__opencl_c_ext_fp64_local_atomic_add"));
  EXPECT_TRUE(features.has("cl_ext_float_atomics"));
}

TEST(ProgramBinary, OfVersion1IsWrittenBackAsItWas) {
  const std::string stored = contentsOf(std::string(dataFolder) + "version1.bin");
  const auto binary = abi::readProgramBinary(stored);
  ASSERT_TRUE(binary);
  EXPECT_EQ(abi::writeProgramBinary(*binary), stored);
}

TEST(ProgramBinary, HasItsFrozenLayoutAndIsRefusedWithAnyOther) {
  using namespace std::string_literals;
  auto count = [](char number) { return number + std::string(7, '\0'); };
  const std::string payload = "\1" + count(1) + "\1" + count(4) + "code" + count(1) + "\4\3\2\1"s +
                              "\xff\7\6\5\4\3\2\x81" + count(2) + "-w";
  const abi::Source source{abi::Language::Spirv, "code", {{0x01020304, 0x81020304050607ff}}};
  const std::string bytes = abi::writeProgramBinary({abi::BinaryType::Library, {{source, "-w"}}});
  EXPECT_EQ(bytes, abi::sealProgramBinary(payload));
  EXPECT_EQ(abi::writeProgramBinary(abi::readProgramBinary(bytes).value()), bytes);

  for (size_t size = 0; size < payload.size(); ++size)
    EXPECT_FALSE(abi::readProgramBinary(abi::sealProgramBinary(payload.substr(0, size))));
  for (const std::string& bad :
       {payload + "x", "\3" + payload.substr(1), "\1" + count(0),
        std::string(payload).replace(9, 1, "\2"), std::string(payload).replace(8, 1, "\x7f")})
    EXPECT_FALSE(abi::readProgramBinary(abi::sealProgramBinary(bad)));
  EXPECT_FALSE(abi::readProgramBinary(replaced(bytes, "code", "coda")));
}

TEST(DiskCache, EvictsWhatWasUsedLongestAgo) {
  const TemporaryFolder folder;
  constexpr uint64_t limit = 1 << 20;
  const support::DiskCache cache(folder.path() / "made/on/demand", limit);
  auto key = [](int number) {
    return std::string(2 * support::DiskCache::keyBytes - 4, 'a') + std::to_string(1000 + number);
  };
  const std::string payload(30000, 'x');
  const auto longAgo = std::filesystem::file_time_type::clock::now() - std::chrono::days(10);
  for (int number = 0; number < 200; ++number) {
    cache.store(key(number), payload);
    ASSERT_LE(cache.usage().bytes, limit);
    std::filesystem::last_write_time(folder.path() / "made/on/demand" / key(number),
                                     longAgo + std::chrono::minutes(number));
    ASSERT_EQ(cache.load(key(0)), payload);
  }
  EXPECT_GE(cache.usage().bytes, limit / 2);
  EXPECT_EQ(cache.load(key(199)), payload);
  EXPECT_EQ(cache.load(key(1)), std::nullopt);
}

} // namespace
} // namespace lanewise::test
