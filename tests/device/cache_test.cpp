#include <cstdlib>
#include <filesystem>
#include <thread>

#include "device/device.hpp"
#include "os/files.hpp"
#include "os/settings.hpp"
#include "support/checks.hpp"

namespace temper::testing {
namespace {

using namespace impl;
namespace fs = std::filesystem;

/// A driver whose binary is the source, and which counts how often it compiles.
class CountingDevice final : public Device {
 public:
  using Device::Device;

  std::atomic<int> compiles = 0, loads = 0;
  Kernel built;  ///< What it reports of each kernel.
  std::string options = "-O3";
  std::string format = "v1";  ///< It loads only binaries that start with this.

  std::unique_ptr<Stream> create_stream() override { return nullptr; }
  std::unique_ptr<HostMemory> allocate_on_host(int64_t) override { return nullptr; }
  Memory borrow(void*, int64_t) const override { return {}; }

 private:
  void* allocate(int64_t, void*) override { return nullptr; }
  void release(void*) noexcept override {}
  std::string compile_options(const KernelSpec&) const override { return options; }

  std::string compile(const std::string& source, const KernelSpec&) override {
    ++compiles;
    return format + source;
  }

  std::unique_ptr<Kernel> load(const std::string& binary, const KernelSpec&) override {
    if (!binary.starts_with(format)) fail(ErrorKind::build_failed, "unknown format");
    ++loads;
    return std::make_unique<Kernel>(built);
  }
};

class KernelCache : public ::testing::Test {
 protected:
  KernelCache() { setenv("TEMPER_CACHE_DIR", folder.path().c_str(), 1); }
  ~KernelCache() override { setenv("TEMPER_CACHE_DIR", usual_folder_.c_str(), 1); }

  /// Whether a new process would have to compile the kernel.
  bool compiles(const std::function<void(CountingDevice&)>& adjust = {}) const {
    CountingDevice device(info);
    if (adjust) adjust(device);
    device.kernel(spec);
    return device.compiles > 0;
  }

  std::vector<fs::path> entries() const {
    return {fs::directory_iterator(folder.path() + "/kernels"), fs::directory_iterator()};
  }

  TemporaryFolder folder;
  DeviceInfo info;
  KernelSpec spec = {.name = "gemm", .defines = {{"SOME_VALUE", 1}}};

 private:
  std::string usual_folder_ = Settings::from_environment().cache_dir;
};

TEST_F(KernelCache, ServesLaterProcessesFromOneFile) {
  EXPECT_TRUE(compiles());
  EXPECT_FALSE(compiles());
  EXPECT_EQ(entries().size(), 1U);
}

TEST_F(KernelCache, TellsLaterProcessesWhatAKernelSpills) {
  CountingDevice first(info), second(info);
  first.built.spilled_bytes = 1252;
  EXPECT_EQ(first.spilled_bytes(spec), 1252);
  EXPECT_EQ(second.spilled_bytes(spec), 1252);
  EXPECT_EQ(second.loads, 0);
}

TEST_F(KernelCache, TellsLaterProcessesThatTheDriverRefusedAGroup) {
  spec.group_size = 256;
  CountingDevice first(info), second(info);
  first.built.largest_group = 128;
  for (CountingDevice* device : {&first, &second}) {
    EXPECT_THAT([&] { device->kernel(spec); },
                ::testing::ThrowsMessage<Error>(::testing::HasSubstr("work-groups of 128")));
  }
  EXPECT_EQ(second.loads, 0);
}

TEST_F(KernelCache, IsKeyedOnSourceOptionsDeviceAndDriver) {
  EXPECT_TRUE(compiles());
  EXPECT_TRUE(compiles([](CountingDevice& device) { device.options = "-O0"; }));
  for (int64_t* value :
       {&spec.defines[0].value, &spec.group_size, &spec.local_bytes, &spec.resident_groups}) {
    ++*value;
    EXPECT_TRUE(compiles());
  }
  for (std::string* text : {&info.strings.platform, &info.strings.name,
                            &info.strings.device_version, &info.strings.driver_version}) {
    *text = "other";
    EXPECT_TRUE(compiles());
  }
}

TEST_F(KernelCache, ReplacesADamagedEntry) {
  EXPECT_TRUE(compiles());
  const std::string path = entries().at(0);
  const std::string sound = read_file(path);
  std::string flipped = sound;
  flipped.back() ^= 1;
  for (const std::string& damaged : {std::string(), sound.substr(0, 20), sound.substr(0, 33),
                                     sound.substr(0, sound.size() / 2), flipped, sound + '\n'}) {
    publish_file(path, damaged, Durability::disposable);
    EXPECT_TRUE(compiles());
    EXPECT_EQ(read_file(path), sound);
  }
}

TEST_F(KernelCache, ReplacesAnEntryThatTheDriverRefuses) {
  const auto upgrade = [](CountingDevice& device) { device.format = "v2"; };
  EXPECT_TRUE(compiles());
  EXPECT_TRUE(compiles(upgrade));
  EXPECT_FALSE(compiles(upgrade));
}

TEST_F(KernelCache, AnUnwritableFolderOnlyCostsTime) {
  // A file in the folder's place stops root too.
  publish_file(folder.path() + "/kernels", "in the way", Durability::disposable);
  EXPECT_TRUE(compiles());
  EXPECT_TRUE(compiles());
  EXPECT_EQ(read_file(folder.path() + "/kernels"), "in the way");
}

TEST_F(KernelCache, ThreadsThatWantOneKernelCompileItOnce) {
  CountingDevice device(info);
  {
    std::array<std::jthread, 8> threads;
    for (std::jthread& thread : threads) thread = std::jthread([&] { device.kernel(spec); });
  }
  EXPECT_EQ(device.compiles, 1);
}

}  // namespace
}  // namespace temper::testing
