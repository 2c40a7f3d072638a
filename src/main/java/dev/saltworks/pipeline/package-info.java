/** Pipelines, schedulers, their executions in the database, and the embedded and Airflow drivers. */
package dev.saltworks.pipeline;
