package org.dacapo.harness;

/** Only the compiler sees this. */
public class CommandLineArgs {}
