#include "collectors/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>

#include "model/text.h"

namespace rdmawatch {
namespace {

thread_local std::uint64_t shortages_on_this_thread = 0;

Error failure_to_read(const std::string& path) {
  const int code = errno;
  note_shortage(code);
  return Error::from_errno("cannot read " + printable(path), code);
}

using Page = std::array<char, 4096>;

// The size read, or -1 with errno set.
ssize_t read_into(Page& page, const std::string& path, Waiting waiting) {
  const int flags = O_RDONLY | O_CLOEXEC | O_NOCTTY | (waiting == Waiting::Never ? O_NONBLOCK : 0);
  const Descriptor file{::open(path.c_str(), flags)};
  return file ? ::read(file.get(), page.data(), page.size()) : -1;
}

}  // namespace

Result<std::string> read_page(const std::string& path, Waiting waiting) {
  Page page;
  const ssize_t size = read_into(page, path, waiting);
  if (size < 0) return failure_to_read(path);
  return std::string(page.data(), static_cast<std::size_t>(size));
}

std::optional<std::string> read_line(const std::string& path, Waiting waiting) {
  Page page;
  const ssize_t size = read_into(page, path, waiting);
  if (size < 0) {
    note_shortage(errno);
    return std::nullopt;
  }
  const std::string_view text(page.data(), static_cast<std::size_t>(size));
  return printable(trim(text.substr(0, text.find('\0'))));
}

std::optional<std::uint64_t> read_number(const std::string& path) {
  const auto line = read_line(path);
  return line ? parse_unsigned(*line) : std::nullopt;
}

Result<Descriptor> open_folder(const std::string& path) {
  Descriptor folder{::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  if (!folder) return failure_to_read(path);
  return folder;
}

Result<std::vector<FolderEntry>> list_folder(const Descriptor& folder, const std::string& path) {
  if (::lseek(folder.get(), 0, SEEK_SET) != 0) return failure_to_read(path);
  std::vector<FolderEntry> entries;
  alignas(dirent64) Page page;
  for (;;) {
    const ssize_t size = ::getdents64(folder.get(), page.data(), page.size());
    if (size < 0) return failure_to_read(path);
    if (size == 0) return entries;
    for (ssize_t offset = 0; offset < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(page.data() + offset);
      if (entry->d_name[0] != '.') entries.push_back({entry->d_name, entry->d_ino});
      offset += entry->d_reclen;
    }
  }
}

Result<std::vector<FolderEntry>> list_folder(const std::string& path) {
  const auto folder = open_folder(path);
  if (!folder) return folder.error();
  return list_folder(*folder, path);
}

std::vector<std::string> names_in(const std::string& path) {
  std::vector<std::string> names;
  if (auto entries = list_folder(path)) {
    for (FolderEntry& entry : *entries) names.push_back(std::move(entry.name));
  }
  std::sort(names.begin(), names.end(), natural_less);
  return names;
}

bool is_on_sysfs(const Descriptor& file) {
  struct statfs system{};
  return ::fstatfs(file.get(), &system) == 0 && system.f_type == SYSFS_MAGIC;
}

bool path_exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

std::optional<std::uint64_t> inode_of(const std::string& path) {
  struct stat about{};
  return ::stat(path.c_str(), &about) == 0 ? std::optional<std::uint64_t>(about.st_ino) : std::nullopt;
}

std::string real_path(const std::string& path) {
  std::array<char, PATH_MAX> resolved;
  return ::realpath(path.c_str(), resolved.data()) == nullptr ? "" : resolved.data();
}

std::string link_name(const std::string& path) {
  std::array<char, PATH_MAX> target;
  const ssize_t size = ::readlink(path.c_str(), target.data(), target.size());
  return size <= 0 ? "" : printable(last_part({target.data(), static_cast<std::size_t>(size)}));
}

std::string last_part(const std::string& path) { return path.substr(path.rfind('/') + 1); }

bool note_shortage(int code) {
  const bool shortage = code == EMFILE || code == ENFILE || code == ENOMEM;
  if (shortage) ++shortages_on_this_thread;
  return shortage;
}

ShortageWatch::ShortageWatch() : before_(shortages_on_this_thread) {}

bool ShortageWatch::tripped() const { return shortages_on_this_thread != before_; }

}  // namespace rdmawatch
