/** One run of a source: plan, fetch, write and commit, and the record that it leaves. */
package dev.saltworks.run;
