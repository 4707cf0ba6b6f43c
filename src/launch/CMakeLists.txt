temper_layer(launch USES temper_device temper_families)
