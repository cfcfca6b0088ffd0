from stylometry_cli.main import main

main()
