<?php
// What Laravel does for `response()->file()`.
require "Symfony/Component/HttpFoundation/autoload.php";

use Symfony\Component\HttpFoundation\{BinaryFileResponse, Request, Response};

BinaryFileResponse::trustXSendfileTypeHeader();
$request = Request::createFromGlobals();
$file = getenv("FOLDER") . "/" . basename(rawurldecode($request->getRequestUri()));
$response = $request->headers->get("Token") === "ann"
    ? new BinaryFileResponse($file, 200, ["Content-Type" => "application/octet-stream"])
    : new Response("", 404);
$response->prepare($request)->send();
