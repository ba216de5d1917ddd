"""Runs a job array on a real Slurm of one node, which it starts and stops. scripts/test-slurm runs it."""

import contextlib
import getpass
import os
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import experiment_test


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def wait_until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        if time.monotonic() > deadline:
            raise TimeoutError("Slurm did not start")
        time.sleep(0.2)


class OnSlurm(experiment_test.JobArray):
    def start(self, *words):
        daemon = self.enterContext(subprocess.Popen(words, env=self.environment))
        self.addCleanup(daemon.terminate)

    def setUp(self):
        super().setUp()
        state = Path(self.enterContext(tempfile.TemporaryDirectory()))
        controller, node = free_ports(2)
        (state / "slurm.conf").write_text(
            f"""
            ClusterName=gclab
            SlurmctldHost=localhost(127.0.0.1)
            SlurmctldPort={controller}
            SlurmdPort={node}
            CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
            SlurmUser={getpass.getuser()}
            SlurmdUser={getpass.getuser()}
            AuthType=auth/munge
            AuthInfo=socket={state}/munge.socket
            ProctrackType=proctrack/linuxproc
            TaskPlugin=task/none
            MpiDefault=none
            SchedulerParameters=batch_sched_delay=0,sched_interval=1
            SlurmctldDebug=error
            SlurmdDebug=error
            StateSaveLocation={state}
            SlurmdSpoolDir={state}
            SlurmctldPidFile={state}/slurmctld.pid
            SlurmdPidFile={state}/slurmd.pid
            NodeName=localhost NodeAddr=127.0.0.1 CPUs=1
            PartitionName=all Nodes=localhost Default=YES
            """
        )
        self.environment = {**os.environ, "SLURM_CONF": str(state / "slurm.conf")}
        subprocess.run(["/usr/sbin/mungekey", f"--keyfile={state}/munge.key"], check=True)
        state.chmod(0o755)
        files = [
            f"--{name}={state}/munge.{name.removesuffix('-file')}"
            for name in ["socket", "key-file", "pid-file", "seed-file"]
        ]
        self.start("/usr/sbin/munged", "--foreground", *files)
        wait_until((state / "munge.socket").exists)
        # Each daemon listens at the address of its host's name. In a namespace of their own, that name is localhost.
        for daemon in ["slurmctld", "slurmd"]:
            self.start("unshare", "--uts", "sh", "-c", f"hostname localhost && exec /usr/sbin/{daemon} -D")
        wait_until(
            lambda: subprocess.run(["sinfo", "-h", "-o", "%T"], env=self.environment, capture_output=True).stdout
            == b"idle\n"
        )
        listening = subprocess.check_output(["ss", "-Hltn", f"sport = {controller} or sport = {node}"], text=True)
        self.assertEqual([line.split()[3].rpartition(":")[0] for line in listening.splitlines()], ["127.0.0.1"] * 2)

    def submit(self, script, tasks):
        subprocess.run(["sbatch", "--wait", script], cwd=self.folder, env=self.environment, check=True, timeout=300)
        self.assertEqual(len(list(Path(script).parent.glob("task-*.log"))), tasks)


if __name__ == "__main__":
    unittest.main()
