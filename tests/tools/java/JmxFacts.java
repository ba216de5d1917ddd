import com.sun.management.*;
import com.sun.tools.attach.VirtualMachine;
import java.lang.management.*;
import java.lang.management.ThreadMXBean;
import java.util.*;
import java.util.concurrent.*;
import javax.management.*;
import javax.management.openmbean.CompositeData;
import javax.management.remote.*;

/** Connects to a Target as jconsole does, or at an address, and prints what its beans say. */
public class JmxFacts {
    static void print(String name, Object value) { System.out.println(name + "=" + value); }

    public static void main(String[] args) throws Exception {
        VirtualMachine vm = VirtualMachine.attach(args[0]);
        String address = args.length > 1 ? args[1] : vm.startLocalManagementAgent();
        print("property", vm.getSystemProperties().get("colour"));
        vm.detach();
        try (JMXConnector connector = JMXConnectorFactory.connect(new JMXServiceURL(address))) {
            MBeanServerConnection server = connector.getMBeanServerConnection();
            print("pid", ManagementFactory.getPlatformMXBean(server, RuntimeMXBean.class).getPid());
            print("pools", ManagementFactory.getPlatformMXBeans(server, MemoryPoolMXBean.class).stream().map(MemoryPoolMXBean::getName).sorted().toList());
            ThreadMXBean threads = ManagementFactory.getPlatformMXBean(server, ThreadMXBean.class);
            print("deadlocked", Arrays.stream(threads.getThreadInfo(threads.findDeadlockedThreads())).map(ThreadInfo::getThreadName).sorted().toList());

            BlockingQueue<GarbageCollectionNotificationInfo> told = new LinkedBlockingQueue<>();
            for (ObjectName name : server.queryNames(new ObjectName("java.lang:type=GarbageCollector,*"), null)) {
                server.addNotificationListener(name, (note, back) -> told.add(GarbageCollectionNotificationInfo.from((CompositeData) note.getUserData())), null, null);
            }
            ManagementFactory.getPlatformMXBean(server, MemoryMXBean.class).gc();
            GarbageCollectionNotificationInfo info = told.take();
            while (!info.getGcCause().equals("System.gc()")) info = told.take();
            print("notified", info.getGcName() + ": " + info.getGcAction());

            String histogram = (String) server.invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcClassHistogram",
                                                      new Object[] {new String[] {"-all"}}, new String[] {String[].class.getName()});
            print("leaked", histogram.lines().filter(line -> line.endsWith("Target$Leaked")).findAny().get().trim().split(" +")[1]);
        }
    }
}
