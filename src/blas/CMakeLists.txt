temper_layer(blas USES temper_dispatch)
