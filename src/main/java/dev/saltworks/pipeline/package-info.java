/**
 * Pipeline and scheduler definitions, their executions in the database, and the drivers that run them: embedded and
 * Airflow.
 */
package dev.saltworks.pipeline;
