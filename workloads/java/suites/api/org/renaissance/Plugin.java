package org.renaissance;

/** The signatures that RenaissancePlugin uses. Only the compiler sees this. */
public interface Plugin {
    interface AfterOperationSetUpListener extends Plugin {
        void afterOperationSetUp(String benchmark, int opIndex, boolean isLastOp);
    }

    interface BeforeOperationTearDownListener extends Plugin {
        void beforeOperationTearDown(String benchmark, int opIndex, long durationNanos);
    }
}
