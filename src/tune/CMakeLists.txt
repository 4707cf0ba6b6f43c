temper_layer(tune USES temper_workload)
