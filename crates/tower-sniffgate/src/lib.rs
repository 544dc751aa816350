//! A tower Layer that decides what a response is before a browser does.
