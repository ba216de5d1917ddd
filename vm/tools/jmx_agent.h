#pragma once

#include "vm/tools/requests.h"

// The JDK's own JMX agent, which jconsole and VisualVM connect to. All of these throw JavaException.

namespace vm::tools {

/// Starts it if a system property begins with com.sun.management.
void start_agent_if_asked();

void start_local_agent();
/// `settings` are properties, without "com.sun.management." in their names.
void start_remote_agent(const Arguments& settings);
void stop_remote_agent();
std::string agent_status();

}  // namespace vm::tools
