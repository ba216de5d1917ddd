#include "cli/commands.h"
#include "vm/launcher/launcher.h"

namespace cli {

Command java_command() {
  return {.name = "java",
          .summary = "Runs a Java program, as java does",
          .operand = "[options] CLASS | -jar FILE | -m MODULE | FILE.java [arguments]",
          .details = R"(It takes the options of java, which gclab java -help lists, and these:

  -XX:GCConfig=CONFIG      The collector: a name from gclab list, a JSON file or a FILE.cc. By default generational.
  -XX:GCStats=FILE         Writes the run's statistics, as JSON.
  -XX:GCHeapMap=FILE.json  Records a map of the heap over time, which gclab teach FILE.json shows.
  -XX:GCStress=N           Collects at every Nth allocation, and verifies the heap around it.)",
          .takes = Takes::java_command,
          .examples = {"-XX:GCConfig=copying -Xlog:gc -jar app.jar", "-Xmx64m -XX:GCStats=stats.json Demo.java"},
          .run = [](const Arguments& arguments) { return vm::launch(arguments.operands()); }};
}

}  // namespace cli
