// The user's cache of compiler output. Any number of processes share it without locks. Whatever
// goes wrong with it is a miss.
#pragma once

#include "support/files.h"

#include <cstdint>

namespace lanewise::support {

class DiskCache {
public:
  static constexpr size_t keyBytes = 20;

  struct Usage {
    uint64_t entries = 0;
    uint64_t bytes = 0;
  };

  /// $XDG_CACHE_HOME/lanewise or ~/.cache/lanewise. Empty if the user has no home.
  static std::string defaultDirectory();

  /// Creates the folder if need be. A limit of 0 turns the cache off.
  DiskCache(const std::string& directory, uint64_t limitBytes);

  /// Why the cache is not in use, or empty if it is.
  const std::string& problem() const { return problem_; }

  /// A key is keyBytes bytes in lower-case hexadecimal.
  std::optional<std::string> load(const std::string& key) const;
  /// Evicts the entries used longest ago, if that is what it takes to stay in the limit.
  void store(const std::string& key, std::string_view payload) const;

  Usage usage() const;
  void clear() const { trim(0); }

private:
  void trim(uint64_t bytes) const;

  Descriptor directory_;
  uint64_t limitBytes_;
  std::string problem_;
};

} // namespace lanewise::support
