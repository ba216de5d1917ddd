package org.renaissance;

/** A mock of Renaissance's listeners. */
public interface Plugin {
    interface AfterOperationSetUpListener extends Plugin { void afterOperationSetUp(String name, int index, boolean isLast); }
    interface BeforeOperationTearDownListener extends Plugin { void beforeOperationTearDown(String name, int index, long nanos); }
}
