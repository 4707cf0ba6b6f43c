temper_layer(workload USES temper_routines PRIVATE temper::csv)
