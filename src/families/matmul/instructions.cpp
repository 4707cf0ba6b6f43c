#include "families/matmul/instructions.hpp"

#include <array>

namespace temper::impl {
namespace {

using enum DType;
using enum Instruction::Atom;

// The first row that fits is taken. The calls are in kernels/matmul/tiled/mma.h,
// kernels/matmul/tiled/lane_instructions.h and kernels/matmul/dot.h.
//
// gfx90a's f16 instruction takes subnormal inputs for zeros, so there f16 is widened to f32.
// RDNA4 orders k otherwise than its rows say, but alike for a and b, which gives the same sums.
// clang-format off
constexpr auto kInstructions = std::to_array<Instruction>({
    // name            sets                    input factor atom       m   n   k   lanes   a         b
    {"MMA_F16",        "ptx80",                f16,  f16,   ldmatrix,  16, 8,  16, 8, 4,   {},       {},       true},
    {"MMA_BF16",       "ptx80",                bf16, bf16,  ldmatrix,  16, 8,  16, 8, 4,   {},       {},       true},
    {"MMA_I8",         "ptx80",                i8,   i8,    ldmatrix,  16, 8,  32, 8, 4,   {},       {},       true},
    {"MMA_TF32",       "ptx80",                f32,  f32,   ldmatrix,  16, 8,  8,  8, 4,   {},       {},       true, true},
    {"MMA_F64",        "ptx80",                f32,  f64,   ldmatrix,  16, 8,  8,  8, 4,   {},       {},       true},
    {"MMA_F64",        "ptx80",                f64,  f64,   ldmatrix,  16, 8,  8,  8, 4,   {},       {},       true},

    {"WMMA_F16",       "gfx11",                f16,  f16,   lane_maps, 16, 16, 16, 2, 16,  {16, 16}, {16, 16}, true},
    {"WMMA_BF16",      "gfx11",                bf16, bf16,  lane_maps, 16, 16, 16, 2, 16,  {16, 16}, {16, 16}, true},
    {"WMMA_I8",        "gfx11",                i8,   i8,    lane_maps, 16, 16, 16, 2, 16,  {16, 16}, {16, 16}, true},
    {"WMMA12_F16",     "gfx12",                f16,  f16,   lane_maps, 16, 16, 16, 2, 16,  {16, 8},  {16, 8}},
    {"WMMA12_BF16",    "gfx12",                bf16, bf16,  lane_maps, 16, 16, 16, 2, 16,  {16, 8},  {16, 8}},
    {"WMMA12_I8",      "gfx12",                i8,   i8,    lane_maps, 16, 16, 16, 2, 16,  {16, 8},  {16, 8}},

    {"MFMA_F16",       "gfx908 gfx942",        f16,  f16,   lane_maps, 16, 16, 16, 4, 16,  {16, 4},  {16, 4}},
    {"MFMA_F32",       "gfx90a",               f16,  f32,   lane_maps, 16, 16, 4,  4, 16,  {16, 1},  {16, 1}},
    {"MFMA_BF16_K8",   "gfx908",               bf16, bf16,  lane_maps, 16, 16, 8,  4, 16,  {16, 2},  {16, 2}},
    {"MFMA_BF16",      "gfx90a gfx942",        bf16, bf16,  lane_maps, 16, 16, 16, 4, 16,  {16, 4},  {16, 4}},
    {"MFMA_I8",        "gfx908 gfx90a",        i8,   i8,    lane_maps, 16, 16, 16, 4, 16,  {16, 4},  {16, 4}},
    {"MFMA_I8_K32",    "gfx942",               i8,   i8,    lane_maps, 16, 16, 32, 4, 16,  {16, 8},  {16, 8}},
    {"MFMA_F32",       "gfx908 gfx90a gfx942", f32,  f32,   lane_maps, 16, 16, 4,  4, 16,  {16, 1},  {16, 1}},
    {"MFMA_F64",       "gfx90a gfx942",        f64,  f64,   lane_maps, 16, 16, 4,  4, 16,  {16, 1},  {16, 1},  true},

    {"DPAS8_F16",      "dpas8",                f16,  f16,   lane_maps, 8,  8,  16, 1, 8,   {1, 2},   {8, 16}},
    {"DPAS8_BF16",     "dpas8",                bf16, bf16,  lane_maps, 8,  8,  16, 1, 8,   {1, 2},   {8, 16}},
    {"DPAS8_I8",       "dpas8",                i8,   i8,    lane_maps, 8,  8,  32, 1, 8,   {1, 4},   {8, 32}},
    {"DPAS16_F16",     "dpas16",               f16,  f16,   lane_maps, 8,  16, 16, 1, 16,  {1, 1},   {16, 16}},
    {"DPAS16_BF16",    "dpas16",               bf16, bf16,  lane_maps, 8,  16, 16, 1, 16,  {1, 1},   {16, 16}},
    {"DPAS16_I8",      "dpas16",               i8,   i8,    lane_maps, 8,  16, 32, 1, 16,  {1, 2},   {16, 32}},

    {"AMD_DOT2_F16",   "gfx906",               f16,  f16,   dot,       1,  1,  2,  1, 1,   {1, 2},   {1, 2}},
    {"AMD_DOT4_I8",    "gfx906",               i8,   i8,    dot,       1,  1,  4,  1, 1,   {1, 4},   {1, 4}},
    {"OPENCL_DOT4_I8", "integer_dot",          i8,   i8,    dot,       1,  1,  4,  1, 1,   {1, 4},   {1, 4}},
});
// clang-format on

bool is_emulated(const Target& target) { return target.device.strings.type == DeviceType::cpu; }

bool is_in_set(const Instruction& instruction, std::string_view set) {
  for (std::string_view rest = instruction.sets; !rest.empty();) {
    const std::string_view name = rest.substr(0, rest.find(' '));
    if (name == set) return true;
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
  }
  return false;
}

const Instruction* find_in(std::string_view set, const Product& product, const Target& target) {
  const DType type = product.a().type;
  for (const Instruction& instruction : kInstructions) {
    if (instruction.input != real_of(type) || !is_in_set(instruction, set)) continue;
    if (instruction.rounds_inputs && (product.mode != MathMode::tf32 || is_complex(type))) continue;
    if (needs_fp64(instruction.factor) && !target.device.limits.fp64) continue;
    if (is_emulated(target) || rate_of(instruction, {target.device.hardware}) > 0) {
      return &instruction;
    }
  }
  return nullptr;
}

}  // namespace

std::span<const Instruction> all_instructions() { return kInstructions; }

const Instruction* instruction_for(const Product& product, const Target& target) {
  const Instruction* own = find_in(capabilities_of(target.device).instructions, product, target);
  return own == nullptr && is_cpu(target) ? find_in("ptx80", product, target) : own;
}

double rate_of(const Instruction& instruction, const GpuModel& gpu) {
  return instruction.is_warp_wide() ? gpu.matrix_rate_for(instruction.factor)
                                    : gpu.f32_rate * real(instruction.k);
}

void define_instruction(const Instruction& instruction, const Target& target, Launch& launch) {
  launch.define({{instruction.name, 1},
                 {"ATOM_K", instruction.k},
                 {"WIDENS", instruction.factor != instruction.input},
                 {"EMULATES", is_emulated(target)}});
  if (instruction.atom != lane_maps) return;
  // clang-format off
  launch.define({
      {"LANES_M", instruction.lanes_m},           {"LANES_N", instruction.lanes_n},
      {"A_LINE_LANES", instruction.a.line_lanes}, {"B_LINE_LANES", instruction.b.line_lanes},
      {"A_K_RUN", instruction.a.run},             {"B_K_RUN", instruction.b.run},
      {"INTERLEAVES_ROWS", instruction.interleaves_rows}});
  // clang-format on
  if (instruction.is_intels() && !is_emulated(target)) {
    launch.kernel.sub_group_size = instruction.lanes();
    launch.define({{"DOUBLES_REGISTERS", 1}});
  }
}

}  // namespace temper::impl
