# What Rails does for `send_file`, with `x_sendfile_header` set.
use Rack::Sendfile, "X-Accel-Redirect"

run(lambda do |env|
  next [404, {}, []] unless env["HTTP_TOKEN"] == "ann"

  name = Rack::Utils.unescape_path(File.basename(env["PATH_INFO"]))
  [200, { "Content-Type" => "application/octet-stream" }, File.open(File.join(ENV["FOLDER"], name))]
end)
