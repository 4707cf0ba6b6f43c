#pragma once

// Lines on standard error, as TEMPER_LOG asks for them.
namespace temper::clblast_face {

void log_debug(const char* message) noexcept;
void log_warning(const char* message) noexcept;

}  // namespace temper::clblast_face
