-- | Makes as many empty collections as its argument says.
module Main (main) where

import Control.Monad (replicateM_)
import System.Environment (getArgs)
import System.Mem (performMinorGC)

main :: IO ()
main = do
  [count] <- getArgs
  replicateM_ (read count) performMinorGC
