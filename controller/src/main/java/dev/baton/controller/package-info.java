/** The program: the operator in {@code runtime}, and the kubectl plugin in {@code cli}. */
@NullMarked
package dev.baton.controller;

import org.jspecify.annotations.NullMarked;
