module github.com/signalbox-router/signalbox

go 1.26.7

require github.com/signalbox-router/signalbox/gen v0.0.0

replace github.com/signalbox-router/signalbox/gen => ./gen

require github.com/signalbox-router/signalbox/internal v0.0.0

replace github.com/signalbox-router/signalbox/internal => ./internal

require github.com/signalbox-router/signalbox/services/intent v0.0.0

replace github.com/signalbox-router/signalbox/services/intent => ./services/intent

require github.com/signalbox-router/signalbox/services/scorer v0.0.0

replace github.com/signalbox-router/signalbox/services/scorer => ./services/scorer

require github.com/signalbox-router/signalbox/services/router v0.0.0

replace github.com/signalbox-router/signalbox/services/router => ./services/router

require github.com/signalbox-router/signalbox/services/tokens v0.0.0

replace github.com/signalbox-router/signalbox/services/tokens => ./services/tokens
