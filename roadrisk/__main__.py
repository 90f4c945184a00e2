from roadrisk.cli import main

main()
