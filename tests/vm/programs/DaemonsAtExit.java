import java.util.concurrent.locks.LockSupport;

/** Ends while daemons are starting more daemons. It prints only if the VM waits for one of them. */
public class DaemonsAtExit {
    static void daemon(Runnable body) {
        Thread thread = new Thread(null, body, "daemon", 1 << 16);
        thread.setDaemon(true);
        thread.start();
    }

    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread(), unstarted = new Thread();
        Runnable idle = () -> { for (;;) LockSupport.park(); };
        daemon(() -> {
            try { main.join(); Thread.sleep(120_000); } catch (InterruptedException e) { return; }
            System.out.println("still alive");
        });
        // This contends for the lock that a thread takes as it starts.
        for (int i = 0; i < 2; i++) daemon(() -> { for (;;) LockSupport.unpark(unstarted); });
        for (int i = 0; i < 8; i++) daemon(() -> { for (int k = 0; k < 100; k++) daemon(idle); idle.run(); });
        Thread.sleep(3);
    }
}
