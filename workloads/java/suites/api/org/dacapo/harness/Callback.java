package org.dacapo.harness;

/** The signatures that DaCapoCallback uses, of all releases together. Only the compiler sees this. */
public class Callback {
    public Callback(CommandLineArgs args) {}
    public native boolean isWarmup();
    public native void start(String benchmark);
    public native void stop();
    public native void stop(long duration);
}
