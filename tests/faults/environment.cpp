// Sets the scene before any driver is loaded.

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

#include "support/checks.hpp"

namespace temper::testing {
namespace {

class Scene : public ::testing::Environment {
 public:
  Scene() {
    setenv("OPENCL_LAYERS", OPENCL_LAYER, 1);
    setenv("OCL_ICD_VENDORS", "pocl.icd", 1);
    unsetenv("OCL_ICD_FILENAMES");
    setenv("TEMPER_DEVICE", "opencl:0", 1);
    // The tests empty these folders. A fresh process takes its parent's.
    setenv("TEMPER_TEST_SCENE", folder_.path().c_str(), 0);
    const std::string scene = std::getenv("TEMPER_TEST_SCENE");
    setenv("TEMPER_CACHE_DIR", (scene + "/cache").c_str(), 1);
    setenv("TEMPER_DB_DIR", (scene + "/db").c_str(), 1);
    if (scene != folder_.path()) std::filesystem::remove(folder_.path());
  }

 private:
  TemporaryFolder folder_;
};

const auto* const scene = ::testing::AddGlobalTestEnvironment(new Scene);

}  // namespace
}  // namespace temper::testing
