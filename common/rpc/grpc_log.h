#pragma once

namespace kstep {

// Sends gRPC's log to ours, at the debug level. What goes wrong also comes back as a status, which
// is reported in our own words. Call it once.
void LogGrpcAsDebug();

}  // namespace kstep
