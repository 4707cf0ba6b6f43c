// The parameters of CLBlast's kernels. Temper has other kernels, so it only keeps them.
#include <map>
#include <mutex>
#include <sstream>
#include <tuple>

#include "compat/clblast/log.hpp"
#include "compat/clblast/refusal.hpp"

using namespace temper::clblast_face;
using clblast::Precision;

namespace {

using Parameters = std::map<std::string, size_t>;

/// Each kernel's keys, with values that CLBlast could run on nearly any device.
constexpr std::pair<const char*, const char*> kDefaults[] = {
    {"Xaxpy", "WGS 64  WPT 1  VW 1"},
    {"Xdot", "WGS1 64  WGS2 64"},
    {"Xgemv", "WGS1 64  WPT1 1"},
    {"XgemvFast", "WGS2 64  WPT2 1  VW2 1"},
    {"XgemvFastRot", "WGS3 32  WPT3 8  VW3 1"},
    {"Xger", "WGS1 16  WGS2 4  WPT 1"},
    {"Xgemm",
     "GEMMK 0  MWG 32  NWG 32  KWG 16  MDIMC 8  NDIMC 8  MDIMA 8  NDIMB 8  KWI 2  KREG 1  "
     "VWM 2  VWN 2  STRM 0  STRN 0  SA 1  SB 1"},
    {"XgemmDirect",
     "WGD 16  MDIMCD 8  NDIMCD 8  MDIMAD 8  NDIMBD 8  KWID 2  VWMD 1  VWND 1  PADA 1  PADB 1"},
    {"Xconvgemm",
     "WGD 16  MDIMCD 8  NDIMCD 8  MDIMAD 8  NDIMBD 8  KWID 1  VWMD 1  VWND 1  PADA 0  PADB 0"},
    {"Copy", "COPY_DIMX 8  COPY_DIMY 8  COPY_WPT 1  COPY_VW 1"},
    {"Pad", "PAD_DIMX 8  PAD_DIMY 8  PAD_WPTX 1  PAD_WPTY 1"},
    {"Transpose", "TRA_DIM 8  TRA_WPT 1  TRA_PAD 1  TRA_SHUFFLE 0"},
    {"Padtranspose", "PADTRA_TILE 8  PADTRA_WPT 1  PADTRA_PAD 1"},
    {"Invert", "INTERNAL_BLOCK_SIZE 16  LOCALPAD 0  TMMWGSX 4  TMMWGSY 4"},
    {"GemmRoutine", "XGEMM_MIN_INDIRECT_SIZE 512"},
    {"TrsvRoutine", "TRSV_BLOCK_SIZE 32"},
};

/// CLBlast reports an unknown kernel or precision as a gap in its database.
Parameters defaults_of(cl_device_id device, const std::string& kernel, Precision precision) {
  require_device(device);
  using enum Precision;
  require(precision == kHalf || precision == kSingle || precision == kDouble ||
              precision == kComplexSingle || precision == kComplexDouble,
          StatusCode::kDatabaseError);
  for (const auto& [name, text] : kDefaults) {
    if (name != kernel) continue;
    Parameters parameters;
    std::istringstream words(text);
    for (std::string key; words >> key;) words >> parameters[key];
    return parameters;
  }
  throw Refusal{StatusCode::kDatabaseError};
}

struct Overrides {
  std::mutex mutex;
  std::map<std::tuple<cl_device_id, std::string, Precision>, Parameters> values;
};

Overrides& overrides() {
  static Overrides& instance = *new Overrides;
  return instance;
}

}  // namespace

namespace clblast {

StatusCode RetrieveParameters(cl_device_id device, const std::string& kernel_name,
                              Precision precision,
                              std::unordered_map<std::string, size_t>& parameters) {
  return guarded([&] {
    const Parameters usual = defaults_of(device, kernel_name, precision);
    const std::lock_guard lock(overrides().mutex);
    const auto found = overrides().values.find({device, kernel_name, precision});
    for (const auto& [name, value] : found != overrides().values.end() ? found->second : usual) {
      parameters[name] = value;
    }
  });
}

StatusCode OverrideParameters(cl_device_id device, const std::string& kernel_name,
                              Precision precision,
                              const std::unordered_map<std::string, size_t>& parameters) {
  return guarded([&] {
    Parameters values = defaults_of(device, kernel_name, precision);
    std::string message = "the override of " + kernel_name + " is ignored by Temper's kernels:";
    for (auto& [name, value] : values) {
      require(parameters.contains(name), StatusCode::kMissingOverrideParameter);
      value = parameters.at(name);
      message += " " + name + "=" + std::to_string(value);
    }
    log_debug(message.c_str());
    const std::lock_guard lock(overrides().mutex);
    overrides().values[{device, kernel_name, precision}] = std::move(values);
  });
}

}  // namespace clblast
