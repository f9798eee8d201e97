#pragma once

namespace rdmawatch {

// Sets what a long-running process needs of signals, descriptors and the allocator. Call it before any
// thread starts.
void prepare_process();

// Hands freed memory back to the kernel, as after reading a large list.
void release_free_memory();

}  // namespace rdmawatch
