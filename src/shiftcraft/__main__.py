from shiftcraft.cli import main

main()
