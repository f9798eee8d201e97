#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <utility>

#include "model/descriptor.h"
#include "targets.h"

namespace rdmawatch::fuzz {
namespace {

// The files are links to one in memory, so that a run costs one write.
class InputTree {
 public:
  InputTree() {
    require(::mkdtemp(root_.data()) != nullptr, "the tree has a folder");
    std::filesystem::create_directory(root_ + "/sys");
    for (const char* name : {"input", "dev/kmsg", "proc/cpuinfo", "proc/net/route", "proc/7/cgroup",
                             "proc/7/limits", "proc/7/status", "proc/7/uid_map",
                             "run/cloud-init/instance-data.json", "var/lib/hyperv/.kvp_pool_3"}) {
      const std::filesystem::path path = root_ + "/" + name;
      std::filesystem::create_directories(path.parent_path());
      std::filesystem::create_symlink("/proc/self/fd/" + std::to_string(input_.get()), path);
    }
    std::ofstream(root_ + "/proc/uptime") << "5000.00 100.00\n";
    std::ofstream(root_ + "/proc/7/comm") << "slurmd\n";
  }
  InputTree(const InputTree&) = delete;
  InputTree& operator=(const InputTree&) = delete;
  ~InputTree() { std::filesystem::remove_all(root_); }

  const std::string& holding(std::string_view input) {
    require(::ftruncate(input_.get(), 0) == 0 &&
                std::cmp_equal(::pwrite(input_.get(), input.data(), input.size(), 0), input.size()),
            "the input is stored");
    return root_;
  }

 private:
  Descriptor input_{::memfd_create("input", MFD_CLOEXEC)};
  std::string root_ = std::filesystem::temp_directory_path() / "rdmawatch-fuzz-XXXXXX";
};

}  // namespace

std::string tree_holding(std::string_view input) {
  static InputTree tree;
  return tree.holding(input);
}

}  // namespace rdmawatch::fuzz
