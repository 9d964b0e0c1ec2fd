// Versions that are parsed from text, come from unseen code, or are named by a user's model.
// RUN: echo '{version: 1, functions: {name: sdk_level, effects: {version: {out: result, as: SDK level, major: 100, minor: 1}}}}' > %t.yaml
// RUN: %streamtidy --models=%t.yaml %s | FileCheck %s --implicit-check-not=warning:
#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

const char *attribute(const char *module, const char *name);
void bridge();
void protocol();

static std::pair<int, int> scanned() {
  std::pair<int, int> version{0, 0};
  if (const char *text = attribute("torch", "__version__"))
    if (std::sscanf(text, "%d.%d", &version.first, &version.second) != 2)
      return {0, 0};
  return version;
}
static bool has_bridge() {
  static const bool usable = [] {
    const auto [major, minor] = scanned();
    return major == 2 && minor >= 3 && minor <= 11;
    // CHECK: :[[@LINE-1]]:46: warning: a newer version than this test admits
  }();
  return usable;
}
void cached_cap() { has_bridge() ? bridge() : protocol(); }
// CHECK: :[[@LINE-1]]:36: note: with 2.11 the program calls 'bridge' here
void parsed_minimum() { scanned() >= std::make_pair(2, 3) ? bridge() : protocol(); }

void parsed_in_steps() {
  const std::string text = attribute("torch", "__version__");
  const int major = std::stoi(text);
  const int minor = std::stoi(text.substr(text.find('.') + 1));
  const int packed = major * 100 + minor;
  packed < 203 || packed > 211 ? protocol() : bridge();
  // CHECK: :[[@LINE-1]]:26: warning: a newer version
}
void other_text_is_no_version() {
  std::atoi(attribute("torch", "threads")) == 4 ? bridge() : protocol();
}

int framework_version();
void unseen_source() {
  const int version = framework_version();
  version >= 20300 && version < 21200 ? bridge() : protocol();
  // CHECK: :[[@LINE-1]]:31: warning: a newer result of 'framework_version'
}
int version_of(std::FILE *);
void version_of_a_file(std::FILE *file) { version_of(file) == 2 ? bridge() : protocol(); }

int sdk_level();
void modelled_source() { sdk_level() / 100 == 3 ? bridge() : protocol(); }
// CHECK: :[[@LINE-1]]:44: warning: a newer SDK level
