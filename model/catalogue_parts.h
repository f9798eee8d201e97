#pragma once

#include <vector>

#include "model/catalogue.h"

namespace rdmawatch {

std::vector<CatalogueEntry> local_catalogue();  // what a node can tell alone
std::vector<CatalogueEntry> mesh_catalogue();   // what takes two nodes

}  // namespace rdmawatch
