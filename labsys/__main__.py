from labsys.cli import main

main()
