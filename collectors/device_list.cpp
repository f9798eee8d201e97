#include "collectors/device_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>

#include "collectors/values.h"
#include "model/text.h"

namespace rdmawatch {
namespace {

std::string pci_function_of(const std::string& device_path) {
  if (path_exists(device_path + "/parent")) return "";  // Soft-RoCE: any adapter there is not its own
  std::string function = real_path(device_path + "/device");
  return is_pci_address(last_part(function)) ? function : "";
}

}  // namespace

Status DeviceList::reopen() {
  changes_at_opening_ = watch_->changes();
  open_folder_ = {};
  auto folder = open_folder(folder_);
  if (!folder) return folder.error();
  open_folder_ = std::move(*folder);
  on_sysfs_ = is_on_sysfs(open_folder_);
  if (on_sysfs_) return {};
  for (const char* above : {"", "/..", "/../.."})
    watch_->add(folder_ + above);  // the tree may be swapped whole
  return {};
}

Result<std::vector<FolderEntry>> DeviceList::list(bool afresh) {
  if (watch_ == nullptr) return list_folder(folder_);
  // A folder that was removed, as when ib_core is unloaded, stays empty for whoever has it open.
  if (afresh || !status_ || entries_.empty()) {
    if (const Status opened = reopen(); !opened) return opened.error();
  } else if (!on_sysfs_) {
    return entries_;
  }
  return list_folder(open_folder_, folder_);
}

bool DeviceList::update(const DeviceSelection& selection, bool look_again) {
  // Outside sysfs an entry that was made anew may get its old inode again, and so look unchanged.
  look_again = look_again || (watch_ != nullptr && changes_at_opening_ != watch_->changes());
  auto listed = list(look_again);
  // Without the folder there are no devices. Any other failure says nothing of them.
  if (!listed && listed.error().code != ENOENT) {
    status_ = listed.error();
    incomplete_ = incomplete_ || look_again;
    return false;
  }
  status_ = {};
  std::vector<FolderEntry> entries = listed ? std::move(*listed) : std::vector<FolderEntry>();
  if (entries == entries_ && !incomplete_ && !look_again) return false;
  entries_ = entries;
  std::ranges::sort(entries, natural_less, &FolderEntry::name);

  const ShortageWatch shortage;
  std::vector<DevicePlace> selected;
  std::vector<DevicePlace> excluded;
  incomplete_ = false;
  for (const FolderEntry& entry : entries) {
    DevicePlace place{.name = entry.name, .path = folder_ + '/' + entry.name, .inode = entry.inode};
    place.pci_function = pci_function_of(place.path);
    const bool wanted = selection.reads(entry.name);
    if (wanted) {
      place.node_guid =
          parse_guid(read_line(place.path + "/node_guid", Waiting::Never).value_or("")).value_or(0);
    }
    if (path_exists(place.path + "/.")) {
      (wanted ? selected : excluded).push_back(std::move(place));
    } else {
      incomplete_ = true;  // it is coming, going or being renamed
    }
  }
  incomplete_ = incomplete_ || shortage.tripped();
  if (shortage.tripped() || (selected == selected_ && excluded == excluded_)) return false;
  selected_ = std::move(selected);
  excluded_ = std::move(excluded);
  return true;
}

int likeness(const DevicePlace& before, const DevicePlace& now) {
  if (before.pci_function != now.pci_function) return 0;
  const bool on_pci = !now.pci_function.empty();
  const bool same_entry = before.inode == now.inode;
  if (before.node_guid != now.node_guid) {
    const bool one_unknown = before.node_guid == 0 || now.node_guid == 0;
    return on_pci || (one_unknown && same_entry && before.name == now.name) ? 1 : 0;
  }
  if (before.name == now.name) return kBestLikeness;
  if (!on_pci && now.node_guid == 0) return 0;
  return same_entry ? 3 : 2;
}

std::string device_id(const DevicePlace& place, const std::vector<DevicePlace>& all) {
  if (!place.pci_function.empty() &&
      std::ranges::count(all, place.pci_function, &DevicePlace::pci_function) == 1) {
    return place.pci_address();
  }
  if (place.node_guid != 0 && std::ranges::count(all, place.node_guid, &DevicePlace::node_guid) == 1) {
    return fmt::format("{:016x}", place.node_guid);
  }
  return printable(place.name);
}

}  // namespace rdmawatch
