"""JDK 8's jhat reads gclab's heap dumps. GCLAB_JDK8 names that JDK; else it comes from conda-forge, once."""

import os
import re
import shutil
import socket
import subprocess
import unittest
import urllib.request
from pathlib import Path

from support import Target, await_value, free_port, tool


def find_jhat():
    home = Path(os.environ.get("GCLAB_JDK8") or "jdk8").resolve()
    if "GCLAB_JDK8" not in os.environ and not home.exists() and shutil.which("micromamba"):
        subprocess.run(["micromamba", "create", "-qy", "-p", home, "--override-channels", "-c", "conda-forge",
                        "openjdk=8"], check=False)
    return shutil.which("jhat", path=home / "bin")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def read_page(port, path):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://127.0.0.1:{port}/{path}") as page:
        return page.read().decode(errors="replace")


class Jhat(unittest.TestCase):
    def check(self, page):
        self.assertRegex(page("showInstanceCounts/"),
                         r'1234<a href="[^"]*"> instances</a> of <a href="[^"]*">class Target\$Leaked')
        address = re.search(r"Target\$Leaked@(0x\w+)", page("allInstances/Target$Leaked"))[1]
        fields = page(f"object/{address}")
        for field in "flag (Z) : true", "small (S) : -300", "precise (D) : -2.25", f"wide (J) : {-1 << 40}":
            self.assertIn(field, fields)
        chain = re.sub(r"<[^>]*>|\s+", " ", page(f"roots/{address}"))
        self.assertRegex(chain, r"class Target [^@]*\(static field registry:\)[^@]* java.util.ArrayList@"
                         r"[^@]*\(field elementData:\)"
                         rf"[^@]*@[^@]*\(Element \d+ of [^@]*@[^@]* Target\$Leaked@{address}")

    def test_counts_fields_and_path_to_root(self):
        jhat = find_jhat() or self.skipTest("there is no jhat: set GCLAB_JDK8 to a JDK 8, or install micromamba")
        for config in "generational", "mark-sweep", "g1":
            with self.subTest(config), Target(f"-XX:GCConfig={config}") as target:
                dump = target.folder / "heap.hprof"
                tool("jmap", f"-dump:file={dump}", target.pid)
                port = free_port()
                command = [jhat, "-J-XX:TieredStopAtLevel=1", "-port", str(port), dump]
                with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
                    try:
                        for line in server.stdout:
                            self.assertNotIn("WARNING", line)
                            if "Server is ready" in line:
                                break
                        await_value(lambda: is_listening(port))  # It says so a moment early.
                        self.check(lambda path: read_page(port, path))
                    finally:
                        server.terminate()


if __name__ == "__main__":
    unittest.main()
