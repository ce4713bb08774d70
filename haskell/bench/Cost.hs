-- | What the package's calls cost around an empty action, beside base's bracket_. Run it with no
-- flags for the cost while counting is off, and with +RTS -ao for the cost while it is on.
module Main (main) where

import Control.Exception (bracket_)
import Control.Monad (forM_, replicateM, replicateM_, void)
import Data.List (sort, transpose)
import GHC.Clock (getMonotonicTimeNSec)
import Papirts
import Text.Printf (printf)

nothing :: IO ()
nothing = pure ()
{-# NOINLINE nothing #-}

nanosecondsEach :: Int -> IO () -> IO Double
nanosecondsEach calls action = do
  start <- getMonotonicTimeNSec
  replicateM_ calls action
  stop <- getMonotonicTimeNSec
  pure (fromIntegral (stop - start) / fromIntegral calls)
{-# NOINLINE nanosecondsEach #-}

median :: [Double] -> Double
median figures = sort figures !! (length figures `div` 2)

main :: IO ()
main = do
  (_, counts) <- withCounts nothing
  let calls = if null (events counts) then 1000000 else 1000
      (names, actions) = unzip
        [ ("bracket_", bracket_ nothing nothing nothing)
        , ("withRegion", withRegion "region" nothing)
        , ("withCounts", void (withCounts nothing)) ]
  medians <- map median . transpose <$> replicateM 21 (mapM (nanosecondsEach calls) actions)
  forM_ (zip names medians) $ \(name, time) ->
    printf "%-12s %10.1f ns %10.2f x bracket_\n" name time (time / sum (take 1 medians))
