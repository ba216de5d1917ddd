#include "workloads/input_files.h"

#include <gmock/gmock.h>
#include <minizip/zip.h>
#include <unistd.h>

#include <fstream>

#include "workloads/java_program.h"

namespace workloads {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class InputFiles : public testing::Test {
 protected:
  ~InputFiles() override { fs::remove_all(folder_); }

  void write(const std::string& name, const std::string& text = "") const {
    fs::create_directories((folder_ / name).parent_path());
    std::ofstream(folder_ / name) << text;
  }

  void write_jar(const std::string& name, const std::string& manifest) const {
    write(name);
    zipFile jar = zipOpen((folder_ / name).c_str(), APPEND_STATUS_CREATE);
    zipOpenNewFileInZip(jar, "META-INF/MANIFEST.MF", nullptr, nullptr, 0, nullptr, 0, nullptr, Z_DEFLATED, 1);
    zipWriteInFileInZip(jar, manifest.data(), manifest.size());
    zipClose(jar, nullptr);
  }

  Workload read(const std::string& members) const {
    return read_workload(gc::JsonValue::parse(R"({"name": "w", )" + members + "}", "w.json"), folder_);
  }

  std::vector<std::string> files_of(const std::string& members) const {
    std::vector<std::string> names;
    for (const fs::path& file : input_files(read(members))) names.push_back(fs::relative(file, folder_));
    return names;
  }

  void expect_refusal(const std::string& members, const std::string& message) const {
    EXPECT_THAT([&] { read(members); }, ThrowsMessage<gc::InputError>(HasSubstr(message))) << members;
  }

  fs::path folder_ = fs::path(testing::TempDir()) / ("inputs-" + std::to_string(getpid()));
};

TEST_F(InputFiles, FollowTheClassPathThroughFoldersWildcardsAndManifests) {
  write_jar("lib/a.jar",
            "Manifest-Version: 1.0\r\nClass-Path: ../far/b%20c.j\r\n ar ../more/\r\n\r\nClass-Path: no.jar\r\n");
  write_jar("far/b c.jar", "Class-Path: ../lib/a.jar\n");
  for (const char* name : {"classes/p/A.class", "classes/r.txt", "more/M.class", "lib/notes.txt", "far/no.jar"})
    write(name);
  fs::create_directory_symlink("..", folder_ / "classes/p/loop");
  EXPECT_THAT(files_of(R"("java": ["-cp", "classes:lib/*:missing", "p.A"])"),
              ElementsAre("classes/p/A.class", "classes/r.txt", "far/b c.jar", "lib/a.jar", "more/M.class"));
  EXPECT_THAT(files_of(R"("java": ["-jar", "lib/a.jar"])"), ElementsAre("far/b c.jar", "lib/a.jar", "more/M.class"));
}

TEST_F(InputFiles, IncludeWhatTheCommandNames) {
  write("options",
        "# -cp other\n-p mods \"-Din=my \\\n   data.txt\" -Xlog:gc:gc.log\n-javaagent:agent.jar=x -m m/Main");
  for (const char* name : {"mods/m.jar", "my data.txt", "gc.log", "agent.jar", "other/A.class", "in/1", "b", "c"})
    write(name);
  EXPECT_THAT(files_of(R"("java": ["@options", "--from=in", "b", ".", "/"], "inputs": ["c"])"),
              ElementsAre("agent.jar", "b", "c", "in/1", "mods/m.jar", "my data.txt", "options"));
}

TEST_F(InputFiles, LeaveOutWhatOnlyStandsBesideTheClasses) {
  write("Main.class", "\x01\x09/data.txt\x01\x09Main.java\x01\x03out");
  for (const char* name : {"p/Helper.class", "data.txt", "Main.java", "out", "experiment.json", "log.txt",
                           "a.properties", "results/runs.csv", "results/report.html", "results/A.class"}) {
    write(name);
  }
  EXPECT_THAT(files_of(R"("java": ["-cp", ".", "Main"])"),
              ElementsAre("Main.class", "a.properties", "data.txt", "p/Helper.class"));
}

TEST_F(InputFiles, OfADriverAreItsSources) {
  EXPECT_THAT(input_files(load_workload("shape-trees")), testing::Contains(java_sources() / "gclab/Measure.java"));
  EXPECT_THAT(input_files(load_workload("mutator")), testing::IsEmpty());
}

TEST_F(InputFiles, CannotSetTheHeap) {
  write("words", "-ea '-Xmx1g'");
  write("flags", "MaxHeapSize=1g");
  for (std::string flag : {"@words", "-XX:VMOptionsFile=words", "-XX:Flags=flags", "-XX:MaxHeapSize=1g", "-mx1g"}) {
    expect_refusal(R"("java": ["-cp", "x", ")" + flag + R"(", "Main"])", "each run sets its own");
  }
  EXPECT_NO_THROW(read(R"("java": ["Main", "-Xmx1g", "@words"])"));
  expect_refusal(R"("java": ["Main"], "inputs": ["missing"])", "there is no");
}

TEST_F(InputFiles, ParametersAndTheSeedGoWhereTheCommandSays) {
  Workload workload = read(R"("java": ["Main", "-n={rows}", "{seed}", "{other}"], "parameters": {"rows": 5})");
  workload.set_parameters({"rows=0"});
  EXPECT_THAT(java_arguments(workload, 7, "/no/jdk"), ElementsAre("Main", "-n=0", "7", "{other}"));
  expect_refusal(R"("java": ["Main"], "parameters": {"rows": 5})", "with {rows}");
}

}  // namespace
}  // namespace workloads
