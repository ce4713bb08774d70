-- | Allocates fast and keeps nothing, so that collections are as frequent and as short as they get
-- in an ordinary program.
module Main (main) where

import System.Environment (getArgs)

main :: IO ()
main = do
  [count] <- getArgs
  print (sum (map (length . show) [1 .. read count :: Int]))
