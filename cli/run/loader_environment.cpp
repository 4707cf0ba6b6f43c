#include "cli/run/loader_environment.hpp"

#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <sstream>

#include "cli/run/process.hpp"
#include "core/error.hpp"
#include "core/hash.hpp"
#include "os/files.hpp"
#include "os/log.hpp"
#include "os/paths.hpp"

namespace temper::impl::cli {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void prepend_to(const char* name, const std::string& item) {
  const std::string old = variable(name);
  setenv(name, (old.empty() ? item : item + ':' + old).c_str(), 1);
}

void require_searchable(const std::string& folder) {
  if (folder.find_first_of(":;") != std::string::npos) {
    fail(ErrorKind::file, "the loader cannot search {}, because its name holds : or ;", folder);
  }
}

// A listing is what ldd prints: a line "\tNAME => PATH (ADDRESS)" for each library, in the loader's
// order.

std::string listing_of(const std::string& program) {
  return output_of({"/bin/sh", "-c", R"sh(ldd "$(command -v "$1")" 2>/dev/null)sh", "sh", program});
}

/// That of a program which needs only this library.
std::string listing_with(const std::string& library) {
  return output_of({"/bin/sh", "-c",
                    R"sh(LD_TRACE_LOADED_OBJECTS=1 LD_PRELOAD=$1 /bin/sh 2>/dev/null)sh", "sh",
                    library});
}

/// Empty if the listing lacks it.
std::string path_in(const std::string& listing, const std::string& name) {
  const std::string head = '\t' + name + " => ";
  std::istringstream lines(listing);
  for (std::string line; std::getline(lines, line);) {
    const size_t end = line.rfind(" (0x");
    if (line.starts_with(head) && end != std::string::npos) {
      return line.substr(head.size(), end - head.size());
    }
  }
  return "";
}

/// What this name or path would load in the program, or empty.
std::string locate(const std::string& library, const std::string& programs_listing) {
  if (std::string path = path_in(programs_listing, library); !path.empty()) return path;
  const std::string listing = listing_with(library);
  if (listing.find("=> not found") != std::string::npos) return "";
  if (library.find('/') == std::string::npos) return path_in(listing, library);
  std::error_code ignored;
  return fs::is_regular_file(library, ignored) ? library : "";
}

/// Temper's own is on the path already under another `temper run`, which has found the host BLAS.
bool is_stand_in(const std::string& path) { return path.ends_with("/temper/blas/libblas.so.3"); }

/// The library that TEMPER_HOST_BLAS names, else the libblas.so.3 that the program would load.
std::string find_host_blas(const std::string& listing) {
  const std::string named = variable("TEMPER_HOST_BLAS");
  std::string path = named.empty() || named == "none" ? "" : locate(named, listing);
  if (path.empty()) path = locate("libblas.so.3", listing);
  return is_stand_in(path) ? "" : made_absolute(path);
}

/// A library that is loaded with the program takes its thread-local data from every thread's stack:
/// OpenBLAS takes 60 KiB. So a program that sizes its own stacks goes without, if it lacks no
/// symbol and looks none up. Temper's libblas.so.3 must be on the loader's path.
bool is_better_without_host(const std::string& program) {
  constexpr const char* kScript = R"sh(
    file=$(command -v "$1") && grep -qs pthread_attr_setstack "$file" &&
      ! grep -qE 'dlopen|dlsym' "$file" && listing=$(ldd -r "$file" 2>&1) &&
      case $listing in *'undefined symbol'*) false ;; *libblas.so.3*) true ;; *) false ;; esac)sh";
  return exit_status_of(start({"/bin/sh", "-c", kScript, "sh", program}, STDOUT_FILENO)) == 0;
}

/// Makes the folder hold the library, or fails.
void publish_library(const std::string& folder, const std::string& content) {
  require_searchable(folder);
  const std::string path = folder + "/libtemper_host_blas.so";
  const std::optional<File> old = File::open_if_present(path);
  // Replacing it would break the processes of other machines that have it open through NFS.
  if (!old || old->read(kLargestFileBytes) != content) {
    publish_file(path, content, Durability::disposable);
  }
  struct statvfs status = {};
  if (statvfs(path.c_str(), &status) == 0 && (status.f_flag & ST_NOEXEC) != 0) {
    fail(ErrorKind::file, "{} is on a file system that is mounted noexec", folder);
  }
}

/// Makes the host BLAS a dependency of libblas.so.3, as compat/blas/CMakeLists.txt describes. A
/// symbolic link would do that too, but the host would then miss the libraries beside its $ORIGIN.
void link_host_blas(const std::string& faces, const std::string& host) {
  const std::string template_path = faces + "/host_blas_template.so";
  std::string library = read_file(template_path);
  const size_t placeholder = library.find('/' + std::string(host.size(), '@'));
  if (placeholder == std::string::npos) {
    fail(ErrorKind::file, "{} is damaged; install Temper again", template_path);
  }
  library.replace(placeholder, host.size() + 1, host + '\0');

  // Not in the cache, which may be emptied or overwritten while programs run.
  std::string folder = variable("HOME") + "/.local/state/temper/" + digest(library);
  try {
    if (!variable("HOME").starts_with('/')) fail(ErrorKind::file, "there is no home folder");
    publish_library(folder, library);
  } catch (const Error& error) {
    log::debug("{}", error.what());
    folder = fs::absolute(fs::temp_directory_path() / "temper-XXXXXX");
    if (mkdtemp(folder.data()) == nullptr) {
      fail(ErrorKind::file, "cannot create {}: {}", folder, std::strerror(errno));
    }
    publish_library(folder, library);
  }
  prepend_to("LD_LIBRARY_PATH", folder);
}

/// Only a preloaded library comes before those that a client names in an RPATH, brings along under
/// another name, or has a script put first on the path.
void preload(const std::string& folder, const std::string& name) {
  // A path is safe from scripts that replace LD_LIBRARY_PATH, but LD_PRELOAD splits it at a space.
  const bool has_space = folder.find(' ') != std::string::npos;
  if (has_space) prepend_to("LD_LIBRARY_PATH", folder);
  const std::string old = variable("LD_PRELOAD");
  const std::string library = has_space ? name : fmt::format("{}/{}", folder, name);
  if (old.find(name) != std::string::npos) return;
  setenv("LD_PRELOAD", (old.empty() ? library : old + ':' + library).c_str(), 1);
  // AddressSanitizer refuses to start behind any other library, lest that replace malloc.
  const std::string unordered = "verify_asan_link_order=0";
  if (!variable("ASAN_OPTIONS").starts_with(unordered)) prepend_to("ASAN_OPTIONS", unordered);
}

}  // namespace

std::string why_unreached(const std::string& program, const std::string& loaded_cublas) {
  if (!loaded_cublas.empty()) {
    return fmt::format(
        "it loaded {}, but called none of the functions that Temper takes, or else found them with "
        "dlsym",
        loaded_cublas);
  }
  constexpr const char* kIsStatic = R"sh(
    exec 2>/dev/null; file=$(command -v "$1") && head -c 4 "$file" | grep -q ELF &&
      ! ldd "$file" | grep -q '=>')sh";
  if (exit_status_of(start({"/bin/sh", "-c", kIsStatic, "sh", program}, STDOUT_FILENO)) == 0) {
    return "it is linked statically";
  }
  return "it made no call of a shared cuBLAS, BLAS, LAPACK or CLBlast that Temper takes. It may "
         "have a static copy of its own, have cleared its environment, or have ended without "
         "running exit handlers";
}

void put_faces_in_place(const std::string& program) {
  const std::string faces =
      fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/temper";
  if (!fs::exists(faces + "/blas/libblas.so.3")) {
    fail(ErrorKind::file, "{}/blas/libblas.so.3 is missing; install Temper again", faces);
  }
  require_searchable(faces);

  const std::string listing = listing_of(program);
  const std::string host = find_host_blas(listing);
  prepend_to("LD_LIBRARY_PATH", fmt::format("{0}/blas:{0}/clblast", faces));
  if (listing.find("\tlibopenblas.so.0 ") < listing.find("\tlibblas.so.3 ")) {
    // The loader would look in OpenBLAS first. Preloading is the last resort: it also displaces a
    // BLAS or an xerbla_ that a library brings along.
    prepend_to("LD_PRELOAD", "libblas.so.3");
    setenv("TEMPER_HOST_BLAS", "libopenblas.so.0", /*replace=*/0);
  } else if (!host.empty() && !is_better_without_host(program)) {
    try {
      link_host_blas(faces, host);
    } catch (const std::exception& error) {
      log::warn("the program cannot reach the extensions of {}: {}", host, error.what());
    }
  }
  preload(faces + "/preload", "libtemper_blas_preload.so");
  preload(faces + "/cublas", "libtemper_cublas_preload.so");
}

}  // namespace temper::impl::cli
