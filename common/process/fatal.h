// The end of a program that the system refuses memory or threads.
#pragma once

namespace kstep {

// From now on, running out of either on any thread, in our code or a library's, prints one line and
// exits with status 1. A file that grows past its limit is an error of the write.
void ReportExhaustion();

}  // namespace kstep
