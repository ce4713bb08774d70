{-# LANGUAGE TemplateHaskell #-}
-- | Uses the package while it is being compiled.
module Main (main) where

import Language.Haskell.TH (runIO, stringE)
import Papirts

main :: IO ()
main = putStrLn $(runIO (reset >> withCounts (withRegion "splice" (pure 'x'))) >>= stringE . show . fmap events)
