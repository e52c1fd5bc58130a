from qnnc.cli import main

main()
