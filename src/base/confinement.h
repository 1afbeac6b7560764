// Keeps another party's program from the files, the network and the other processes of its user.
#pragma once
#include <span>
#include <string>

#include "base/descriptor.h"

namespace landfall {
// For `Command::confinement`: the program may read and run what lies at or below those of the paths that exist, may
// write no file, and can open no socket. Fails on a kernel without Landlock.
[[nodiscard]] Result<Descriptor> make_confinement(std::span<const std::string> readable);
// For good, and for its children too. Makes only system calls, so it is safe between fork and exec.
[[nodiscard]] bool confine_this_process(const Descriptor& confinement);
}  // namespace landfall
