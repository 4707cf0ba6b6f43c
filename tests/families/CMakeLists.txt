temper_tests(families temper_test_support rapidcheck
             THOROUGH *RandomAcceptedConfigs*:*WarpAtom*:*EmulatedInstruction*:OnePassSolves*:Panels.*:QuantizedTiles.*)
