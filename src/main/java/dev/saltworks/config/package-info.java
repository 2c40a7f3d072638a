/** Reads the settings that job files ({@code dil}) and source files ({@code source}) have in common. */
package dev.saltworks.config;
