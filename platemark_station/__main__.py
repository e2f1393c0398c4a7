from platemark_station.cli import main

main()
