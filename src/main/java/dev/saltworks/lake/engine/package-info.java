/** Opens an asset's table on the engine that suits it. */
package dev.saltworks.lake.engine;
