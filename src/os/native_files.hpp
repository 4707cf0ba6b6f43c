#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

#include "os/files.hpp"

// The system's own calls, of which files.cpp makes its guarantees. One that fails returns false,
// nothing or a negative number, and leaves the cause in last_error().
namespace temper::impl::native {

std::error_code last_error();

FileHandle open(const std::string& path, OpenMode mode);
void close(FileHandle file);

std::optional<FileStatus> status(FileHandle file);

/// Both return how many bytes they moved, which may be fewer than were asked for.
int64_t read(FileHandle file, std::span<char> bytes);
int64_t write(FileHandle file, std::string_view bytes);

bool seek(FileHandle file, int64_t position);
bool truncate(FileHandle file, int64_t size);
bool flush(FileHandle file);
void touch(FileHandle file);
bool is_trusted(FileHandle file);

bool lock(FileHandle file);
void unlock(FileHandle file);

/// Succeeds if it is there already.
bool make_folder(const std::string& path, Durability durability);

/// In one step, and in place of any file that has the new name.
bool rename(const std::string& from, const std::string& to, Durability durability);
bool remove(const std::string& path);

/// A hint that all of this new memory is about to be written.
void prepare_pages(std::span<char> memory);

}  // namespace temper::impl::native
